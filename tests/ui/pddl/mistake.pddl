(define (domain lamp)
  (:predicates (wired) (shining))
  (:action switch-on
    :precondition (wired)
    :effect (shinning)))
