//! Seeded random ground tasks, made of copies of one part that share a few variables.

use fastrand::Rng;

use crate::model::{Arithmetic, Comparison, Update};
use crate::pace::Pace;
use crate::task::{
    Draft, Expr, FactId, Guard, Packer, Parts, Rule, Rules, Task, Test, When, Word, Write,
};

pub struct Generated {
    pub task: Task,
    pub start: Vec<u64>,
    pub goal: Guard,
}

/// The variables that one copy works on: its own and then the shared ones.
struct Scope {
    /// The first fact and the size of each.
    vars: Vec<(FactId, u32)>,
    own: usize,
    derived: Option<FactId>,
    number: Option<Word>,
}

/// Every second task is plain STRIPS. Of the copies, the last may be slightly different.
pub async fn generate(seed: u64, pace: &Pace) -> Generated {
    let mut rng = Rng::with_seed(seed);
    let (rich, copies) = (seed % 2 == 1, rng.usize(1..=3));
    let mut sizes =
        |counts| -> Vec<u32> { (0..rng.usize(counts)).map(|_| rng.u32(2..=3)).collect() };
    let (own, shared) = (sizes([3..6, 2..3, 1..2][copies - 1].clone()), sizes(0..2));
    let has_rule = rich && rng.bool();
    let has_number = rich && copies < 3 && own.len() + shared.len() < 5 && rng.bool();

    let (mut parts, mut packer) = (Parts::default(), Packer::default());
    let mut declare =
        |size, derived| (parts.vars.push(packer.field_for(size), size, derived), size);
    let shared: Vec<_> = shared.iter().map(|&size| declare(size, false)).collect();
    let scope = |copy| Scope {
        vars: own
            .iter()
            .map(|&size| declare(size, false))
            .chain(shared.iter().copied())
            .collect(),
        own: own.len(),
        derived: has_rule.then(|| declare(2, true).0),
        number: has_number.then_some(1 + copy as Word),
    };
    let scopes: Vec<_> = (0..copies).map(scope).collect();
    parts
        .numbers
        .extend(scopes.iter().filter_map(|scope| scope.number));
    parts.words = 1 + parts.numbers.len();

    let (mut start, mut goals) = (vec![0; parts.words], Vec::new());
    let (part_seed, unit) = (rng.u64(..), [1, 1, 1, 7, 100_003, 1 << 52][rng.usize(..6)]);
    for (copy, scope) in scopes.iter().enumerate() {
        let oddity = (copy + 1 == copies && rng.u32(..3) == 0).then(|| rng.u32(..150));
        let mut maker = Maker {
            rng: Rng::with_seed(part_seed),
            scope,
            rich,
            traveller: (seed % 5 < 2).then_some(scope.vars.len() - 1),
            oddity,
        };
        maker.define(&mut parts, unit);
        goals.extend((0..scope.own.min(3)).map(|var| Test::Fact(maker.value(var))));
        goals.extend((rich && maker.below(2) == 0).then(|| maker.test(1)));
        for &(first, size) in &scope.vars {
            parts.vars.establish(first + rng.u32(..size), &mut start);
        }
    }
    let mut goal = Guard::TRUE;
    goal.assign(goals.into_iter(), &parts.vars);
    let rules = Rules::new(parts.rules.clone(), &parts.vars, pace).await;
    rules.derive(&parts.vars, &mut start, &mut Vec::new());
    (parts.violations).retain(|violation| violation.holds(&parts.vars, &start) == Ok(false));
    let task = Task::new(parts, pace).await;
    Generated { task, start, goal }
}

struct Maker<'a> {
    rng: Rng,
    scope: &'a Scope,
    rich: bool,
    /// The operators that write this variable have to do with no other.
    traveller: Option<usize>,
    /// After this many choices, one is made differently.
    oddity: Option<u32>,
}

impl Maker<'_> {
    fn below(&mut self, bound: u32) -> u32 {
        let shift = u32::from(self.oddity == Some(0));
        self.oddity = self.oddity.and_then(|left| left.checked_sub(1));
        (self.rng.u32(..bound) + shift) % bound
    }

    fn var(&mut self) -> usize {
        self.below(self.scope.vars.len() as u32) as usize
    }

    fn value(&mut self, var: usize) -> FactId {
        self.scope.vars[var].0 + self.below(self.scope.vars[var].1)
    }

    fn fact(&mut self) -> FactId {
        let var = self.var();
        self.value(var)
    }

    fn test(&mut self, depth: u32) -> Test {
        match (self.below(8), self.scope.derived, self.scope.number) {
            (kind @ 0..=2, ..) if depth > 0 => {
                let parts = [self.test(depth - 1), self.test(depth - 1)];
                Test::junction(kind == 0, parts.into_iter())
            }
            (3, Some(first), _) => Test::Fact(first + self.below(2)),
            (4 | 5, _, Some(word)) => {
                let comparison = [Comparison::AtLeast, Comparison::Equal, Comparison::Less]
                    [self.below(3) as usize];
                let bound = Expr::Constant(1 + i64::from(self.below(4)));
                Test::compare(comparison, Expr::Number(word), bound)
            }
            _ => Test::Fact(self.fact()),
        }
    }

    fn write(&mut self, var: usize) -> Write {
        match (self.scope.vars[var], self.value(var)) {
            ((first, 2), fact) if fact == first => Write::Delete(fact),
            ((_, 2), fact) => Write::Add(fact),
            (_, fact) => Write::Assign(fact),
        }
    }

    fn define(&mut self, parts: &mut Parts, unit: i64) {
        if let Some(first) = self.scope.derived {
            let (conjunctive, facts) = (self.below(2) == 0, [self.fact(), self.fact()]);
            let body = Test::junction(conjunctive, facts.into_iter().map(Test::Fact));
            parts.rules.push(Rule {
                on_failure: None,
                head: first + 1,
                body,
                stratum: 0,
            });
        }
        if self.rich && self.below(3) == 0 {
            parts
                .violations
                .push(Test::And([self.test(0), self.test(0), self.test(0)].into()));
        }
        for index in 0..4 * self.scope.vars.len() {
            let mut draft = self.operator(index % self.scope.vars.len(), parts, unit);
            if draft.pre.rest != Test::FALSE {
                parts.ops.push(&mut draft, &parts.vars);
            }
        }
    }

    fn operator(&mut self, var: usize, parts: &Parts, unit: i64) -> Draft {
        let mut draft = Draft::default();
        draft.cost =
            Expr::Constant([0, 1, 1, 1, 2, 5][self.below(6) as usize] * unit + i64::from(unit > 7));
        if Some(var) == self.traveller {
            let from = (self.below(4) > 0).then(|| Test::Fact(self.value(var)));
            draft.pre.assign(from.into_iter(), &parts.vars);
            draft.writes.push(self.write(var));
            return draft;
        }
        let mut pre: Vec<_> = (0..self.below(3))
            .map(|_| Test::Fact(self.fact()))
            .collect();
        pre.extend((self.rich && self.below(3) == 0).then(|| self.test(1)));
        draft.writes.push(self.write(var));
        let other = self.var();
        if other != var && Some(other) != self.traveller && self.below(2) == 0 {
            let write = self.write(other);
            if self.rich && self.below(2) == 0 {
                draft.whens.push(When {
                    test: self.test(1),
                    writes: [write].into(),
                });
                // A rival write is no error where an add beats a delete.
                if self.scope.vars[other].1 == 2 && self.below(2) == 0 {
                    draft.whens.push(When {
                        test: self.test(0),
                        writes: [self.write(other)].into(),
                    });
                }
            } else {
                draft.writes.push(write);
            }
        }
        if let Some(word) = self.scope.number {
            let (amount, rises) = (1 + i64::from(self.below(2)), self.below(3) > 0);
            let (update, least, most) = if rises {
                (Update::Increase, 0, 4 - amount)
            } else {
                (Update::Decrease, amount, 4)
            };
            match self.below(5) {
                0 | 1 => {
                    pre.push(Test::Within { word, least, most });
                    draft
                        .writes
                        .push(Write::Update(word, update, Expr::Constant(amount)));
                }
                2 => {
                    draft.cost = Expr::binary(Arithmetic::Add, Expr::Number(word).abs(), draft.cost)
                }
                _ => {}
            }
        }
        draft.pre.assign(pre.into_iter(), &parts.vars);
        draft
    }
}
