(define (domain fleet)
  (:types van - vehicle place)
  (:predicates (at ?v - vehicle ?p - place) (loaded ?v - van))
  (:action fill :parameters (?v - van) :effect (loaded ?v)))
