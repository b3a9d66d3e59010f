(define (problem p) (:domain d) (:objects m - a n - b)
  (:init (q n m) (= (f k) 2) (= (f m) 3) (= (f n) 4) (= (g) 0))
  (:goal (and (r) (forall (?x - b) (p ?x)))) (:metric minimize (total-cost)))
