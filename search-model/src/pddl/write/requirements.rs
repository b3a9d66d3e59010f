//! The requirements that some written PDDL uses.

use std::collections::BTreeSet;

use super::tree::Sx;

pub(super) const NUMERIC: &str = ":numeric-fluents";

#[derive(Default)]
pub(super) struct Requirements(pub(super) BTreeSet<&'static str>);

impl Requirements {
    pub(super) fn of_section(&mut self, section: &Sx) {
        let Sx::Form(head, args) = section else {
            return;
        };
        match (&**head, &args[..]) {
            (":types" | ":constants" | ":objects", _) => self.need(":typing"),
            (":metric", _) => self.need(":action-costs"),
            (":htn", _) => self.need(":hierarchy"),
            (":method", parts) => {
                for part in parts {
                    if let Sx::Keyed(":precondition", pre) = part {
                        self.need(":method-preconditions");
                        self.of_condition(pre);
                    }
                }
            }
            (":goal", [goal]) => self.of_condition(goal),
            (":derived", [_, body]) => {
                self.need(":derived-predicates");
                self.of_condition(body);
            }
            (":action", [.., Sx::Keyed(_, pre), Sx::Keyed(_, effect)]) => {
                self.of_condition(pre);
                self.of_effect(effect);
            }
            (
                ":durative-action",
                [
                    ..,
                    Sx::Keyed(_, duration),
                    Sx::Keyed(_, pre),
                    Sx::Keyed(_, effect),
                ],
            ) => {
                self.need(":durative-actions");
                if matches!(&**duration, Sx::Form(_, sides) if matches!(sides[1], Sx::Form(..))) {
                    self.need(NUMERIC);
                }
                self.of_condition(pre);
                self.of_effect(effect);
            }
            (":init", entries) if entries.iter().any(is_timed_literal) => {
                self.need(":timed-initial-literals");
            }
            _ => {}
        }
    }

    pub(super) fn need(&mut self, requirement: &'static str) {
        self.0.insert(requirement);
    }

    fn of_condition(&mut self, condition: &Sx) {
        let Sx::Form(head, args) = condition else {
            return;
        };
        match (&**head, &args[..]) {
            ("and" | "at start" | "over all" | "at end", _) => {}
            ("preference", _) => self.need(":preferences"),
            ("or", _) => self.need(":disjunctive-preconditions"),
            ("not", [Sx::Form(inner, _)]) => self.need(match &**inner {
                "and" | "or" | "forall" | "exists" => ":disjunctive-preconditions",
                _ => ":negative-preconditions",
            }),
            ("forall", _) => self.need(":universal-preconditions"),
            ("exists", _) => self.need(":existential-preconditions"),
            ("=", [Sx::Word(_), Sx::Word(_)]) => self.need(":equality"),
            ("=" | "<" | "<=" | ">" | ">=", _) => return self.need(NUMERIC),
            _ => return,
        }
        args.iter().for_each(|part| self.of_condition(part));
    }

    fn of_effect(&mut self, effect: &Sx) {
        let Sx::Form(head, args) = effect else {
            return;
        };
        match (&**head, &args[..]) {
            ("and" | "at start" | "at end", parts) => {
                parts.iter().for_each(|part| self.of_effect(part))
            }
            ("when" | "forall", [condition, body]) => {
                self.need(":conditional-effects");
                self.of_condition(condition);
                self.of_effect(body);
            }
            ("increase", [Sx::Form(target, _), _]) if target == "total-cost" => {}
            ("increase" | "decrease" | "assign", _) => self.need(NUMERIC),
            _ => {}
        }
    }
}

fn is_timed_literal(entry: &Sx) -> bool {
    matches!(entry, Sx::Form(_, args) if matches!(args[..], [Sx::Real(_), Sx::Form(..)]))
}
