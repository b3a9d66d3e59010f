(define (domain arm)
  (:predicates (held))
  (:action pick-up :effect (held))
  (:action pick_up :effect (held)))
