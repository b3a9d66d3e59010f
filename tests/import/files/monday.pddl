(define (problem monday) (:domain post)
  (:objects v1 - van b1 - bike box - parcel farm - place)
  (:init (at v1 depot) (at b1 farm) (at box farm) (road depot farm) (road farm depot))
  (:goal (at box depot)))
