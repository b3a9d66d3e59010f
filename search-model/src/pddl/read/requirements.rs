//! The names that `:requirements` may list.

use crate::pddl::ErrorKind;
use crate::pddl::error::Checked;
use crate::pddl::syntax::Word;
use crate::spelling::closest;

/// Any of these may be declared. It is the use of an unsupported feature that is refused.
const ACCEPTED: &str = ":strips :typing :negative-preconditions :disjunctive-preconditions \
    :equality :existential-preconditions :universal-preconditions :quantified-preconditions \
    :conditional-effects :adl :derived-predicates :action-costs :fluents :numeric-fluents \
    :object-fluents :durative-actions :duration-inequalities :continuous-effects \
    :timed-initial-literals :preferences :constraints :domain-axioms :goal-utilities :time \
    :negation :ucpop :subgoal-through-axioms :subgoals-through-axioms :safety-constraints \
    :expression-evaluation :action-expansions :foreach-expansions :dag-expansions \
    :universal-effects :quantified-effects :hierarchy :hierachie :htn :method-preconditions \
    :htn-method-prec";

/// Another requirement may change what the rest of the file means, as `:open-world` does.
pub(super) fn check(requirement: Word<'_>) -> Checked<()> {
    let (name, accepted) = (requirement.text, ACCEPTED.split(' '));
    if accepted.clone().any(|known| known == name) {
        return Ok(());
    }
    if closest(name, accepted.clone(), (name.len() / 4).min(2)).is_some() {
        return Err(requirement.unknown("requirement", accepted));
    }
    let message = format!("the requirement `{name}` is not supported");
    Err(requirement.mistake(ErrorKind::Unsupported, message))
}
