//! Computes derived facts.

use super::{FactId, Failure, Lists, Read, Test, Variables};
use crate::pace::Pace;

/// The one definition of a derived variable, which has two values.
#[derive(Clone, Debug)]
pub(crate) struct Rule {
    /// The fact that the variable is true. The fact before it says that it is false.
    pub head: FactId,
    pub body: Test,
    /// The body needs derived facts to be false, or counts them, only from lower strata.
    pub stratum: u32,
}

impl Rule {
    #[inline]
    fn holds(&self, vars: &Variables, state: &[u64]) -> Result<bool, Failure> {
        match self.body.holds(vars, state) {
            // A task may serve other goals too. If this one read such a value, it was refused.
            Err(Failure::Unstated) => Ok(false),
            outcome => outcome,
        }
    }
}

/// The rules of a task.
#[derive(Clone, Debug, Default)]
pub(crate) struct Rules {
    /// By rising stratum.
    pub rules: Vec<Rule>,
    /// For each rule, the others of its stratum that read its head, in order.
    readers: Lists<u32>,
    /// For each rule, whether it could fail on a value that is not final yet. Empty if none could.
    is_delicate: Vec<bool>,
    /// Of deriving them all once.
    pub(super) work: usize,
}

impl Rules {
    pub async fn new(mut rules: Vec<Rule>, vars: &Variables, pace: &Pace) -> Self {
        if rules.is_empty() {
            return Self::default();
        }
        rules.sort_by_key(|rule| (rule.stratum, rule.head));
        let mut rule_of = vec![None; vars.facts.len()];
        for (rule, index) in rules.iter().zip(0_u32..) {
            rule_of[rule.head as usize] = Some(index);
        }
        let mut is_delicate = Vec::new();
        let (mut reads, mut own, mut work) = (Vec::new(), Vec::new(), 0);
        for (rule, reader) in rules.iter().zip(0..) {
            let before = work;
            rule.body.for_each_read(&mut |read| {
                work += 1;
                if let Read::Needs(fact) = read
                    && let Some(read) = rule_of[fact as usize]
                    && rules[read as usize].stratum == rule.stratum
                {
                    own.push(read);
                }
            });
            if !own.is_empty() && rule.body.can_fail() {
                is_delicate.resize(rules.len(), false);
                is_delicate[reader as usize] = true;
            }
            own.sort_unstable();
            own.dedup();
            reads.extend(own.drain(..).map(|read| (read, reader)));
            pace.work(8 + 4 * (work - before)).await;
        }
        Self {
            readers: Lists::grouped_at(pace, rules.len(), &reads).await,
            work: work + rules.len(),
            is_delicate,
            rules,
        }
    }

    pub fn is_empty(&self) -> bool {
        self.rules.is_empty()
    }

    /// Sets every derived variable of `state` from its other variables.
    pub fn derive(
        &self,
        vars: &Variables,
        state: &mut [u64],
        agenda: &mut Vec<u32>,
    ) -> Result<(), Failure> {
        for rule in &self.rules {
            vars.establish(rule.head - 1, state);
        }
        agenda.clear();
        for latest in 0..self.rules.len() as u32 {
            let mut next = Some(latest);
            while let Some(index) = next {
                let rule = &self.rules[index as usize];
                let holds = |state| {
                    let is_early = || self.is_delicate.get(index as usize) == Some(&true);
                    rule.holds(vars, state)
                        .or_else(|failure| if is_early() { Ok(false) } else { Err(failure) })
                };
                if !vars.holds(rule.head, state) && holds(state)? {
                    vars.establish(rule.head, state);
                    // Later rules have their turn still to come.
                    agenda.extend(
                        self.readers[index]
                            .iter()
                            .take_while(|&&reader| reader <= latest),
                    );
                }
                next = agenda.pop();
            }
        }
        // Only the final values decide whether a rule is an error.
        let mut delicate = self
            .rules
            .iter()
            .zip(&self.is_delicate)
            .filter(|pair| *pair.1);
        delicate.try_for_each(|(rule, _)| rule.holds(vars, state).map(drop))
    }
}
