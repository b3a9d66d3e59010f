//! Reads a formula in all cases at once, with three truth values and ranges of numbers.

use super::pending::Pending;
use crate::eval::world::{Bindings, World, bind, object};
use crate::{
    Arithmetic, Comparison, Condition, Effect, GroundAtom, Number, SymbolKind, Value, Variable,
};

/// Derived facts are written out to this depth, and this many in one reading.
const MOST_DERIVED: (usize, u32) = (8, 1 << 16);

type Range = (i64, i64);

pub(super) struct Rough<'r, 'w> {
    pub world: &'r mut World<'w>,
    pub pending: &'r Pending,
    /// The first pending effects that matter. With none, all cases are alike.
    pub culprit: Option<usize>,
    /// Some case may have no value, so the answer says nothing.
    pub may_fail: bool,
    pub derived: (usize, u32),
}

impl Rough<'_, '_> {
    /// The truth of a condition, if all cases surely agree.
    pub fn truth(&mut self, condition: &Condition, bindings: &mut Bindings) -> Option<bool> {
        match condition {
            Condition::Fact(atom) => {
                let fact = bind(atom, bindings);
                if self.world.instance.domain.symbol(atom.symbol).kind == SymbolKind::Derived {
                    return self.derived(&fact);
                }
                self.has(&fact, Value::Truth(true))
            }
            Condition::Is(atom, term) => {
                let atom = bind(atom, bindings);
                self.may_fail |= self.world.state.get(&atom).is_none();
                self.has(&atom, Value::Object(object(*term, bindings)))
            }
            Condition::Compare(comparison, left, right) => {
                let (left, right) = (self.range(left, bindings), self.range(right, bindings));
                let may = |comparison| match comparison {
                    Comparison::Equal => left.0 <= right.1 && right.0 <= left.1,
                    Comparison::NotEqual => left != right || left.0 != left.1,
                    Comparison::Less | Comparison::AtMost => comparison.holds(left.0, right.1),
                    _ => comparison.holds(left.1, right.0),
                };
                (may(*comparison) != may(comparison.negated())).then(|| may(*comparison))
            }
            Condition::Not(inner) => self.truth(inner, bindings).map(|truth| !truth),
            Condition::And(parts) | Condition::Or(parts) => {
                let mut junction = Junction::new(matches!(condition, Condition::Or(_)));
                _ = parts
                    .iter()
                    .any(|part| junction.add(self.truth(part, bindings)));
                junction.truth
            }
            Condition::All(variables, body) | Condition::Any(variables, body) => {
                let mut junction = Junction::new(matches!(condition, Condition::Any(..)));
                self.each(variables, bindings, &mut |rough, bindings| {
                    junction.add(rough.truth(body, bindings))
                });
                junction.truth
            }
            _ => self.exact(|world| world.holds(condition, bindings)),
        }
    }

    fn exact<T, E>(&mut self, read: impl FnOnce(&mut World<'_>) -> Result<T, E>) -> Option<T> {
        let value = read(self.world).ok();
        self.may_fail |= value.is_none();
        value
    }

    fn has(&mut self, atom: &GroundAtom, value: Value) -> Option<bool> {
        let (now, pending) = (self.world.state.get(atom) == Some(value), self.pending);
        let changes = |&at: &usize| (pending.writes[at].values.get(atom) == Some(&value)) != now;
        let culprit = pending.writers(atom).find(changes);
        self.culprit = self.culprit.or(culprit);
        culprit.is_none().then_some(now)
    }

    fn derived(&mut self, fact: &GroundAtom) -> Option<bool> {
        let (instance, definitions) = (self.world.instance, self.world.definitions);
        if self.derived.0 == MOST_DERIVED.0 || self.derived.1 == MOST_DERIVED.1 {
            let readers = instance.domain.readers();
            let feeds = |at: &usize| {
                let mut written = vec![false; instance.domain.symbols.len()];
                (self.pending.writes[*at].atoms())
                    .for_each(|it| written[it.symbol as usize] = true);
                !self.pending.is_decided[*at] && readers.spread(written)[fact.symbol as usize]
            };
            self.culprit = self
                .culprit
                .or_else(|| (0..self.pending.writes.len()).find(feeds));
            // Nothing more is written out, and the cases are tried one by one.
            (self.may_fail, self.derived.1) = (true, MOST_DERIVED.1);
            return None;
        }
        self.derived = (self.derived.0 + 1, self.derived.1 + 1);
        let mut junction = Junction::new(true);
        _ = definitions.rules[fact.symbol as usize].iter().any(|rule| {
            let mut bound = rule.params.iter().zip(&fact.args);
            bound.all(|(param, &arg)| instance.admits(param.extent, arg))
                && junction.add(self.truth(&rule.body, &mut fact.args.to_vec()))
        });
        self.derived.0 -= 1;
        junction.truth
    }

    /// Visits the bindings of some variables until a visit says to stop, and says whether one did.
    fn each(
        &mut self,
        variables: &[Variable],
        bindings: &mut Bindings,
        visit: &mut dyn FnMut(&mut Self, &mut Bindings) -> bool,
    ) -> bool {
        let Some((variable, rest)) = variables.split_first() else {
            return visit(self, bindings);
        };
        self.world
            .instance
            .bindings(variable.extent)
            .any(|binding| {
                bindings.push(binding);
                let is_enough = self.each(rest, bindings, visit);
                bindings.pop();
                is_enough
            })
    }

    /// A range that holds a number in every case.
    pub fn range(&mut self, number: &Number, bindings: &mut Bindings) -> Range {
        match number {
            Number::State(atom) => self.stored(&bind(atom, bindings)),
            Number::Binary(operation, left, right) => {
                let (left, right) = (self.range(left, bindings), self.range(right, bindings));
                self.combine(*operation, left, right)
            }
            Number::Abs(inner) => {
                let (least, most) = self.range(inner, bindings);
                self.may_fail |= least == i64::MIN;
                let [low, high] = [most, least].map(i64::saturating_neg);
                (least.max(low).max(0), most.max(high))
            }
            Number::Unary(function, inner) => {
                let ends = <[_; 2]>::from(self.range(inner, bindings));
                ends.map(|end| self.exact(|_| function.apply(end)).unwrap_or(0))
                    .into()
            }
            Number::Sum(variables, filter, term) => {
                let is_real = term.is_real(&self.world.instance.domain);
                let add = if is_real {
                    Arithmetic::RealAdd
                } else {
                    Arithmetic::Add
                };
                let mut total = (0, 0);
                self.each(variables, bindings, &mut |rough, bindings| {
                    let counts = rough.truth(filter, bindings);
                    if counts != Some(false) {
                        let (least, most) = rough.range(term, bindings);
                        let own = counts.map_or((least.min(0), most.max(0)), |_| (least, most));
                        total = rough.combine(add, total, own);
                    }
                    false
                });
                total
            }
            _ => {
                let value = self
                    .exact(|world| world.number(number, bindings))
                    .unwrap_or(0);
                (value, value)
            }
        }
    }

    fn stored(&mut self, atom: &GroundAtom) -> Range {
        let now = self.exact(|world| world.stored_number(atom)).unwrap_or(0);
        let (mut range, pending) = ((now, now), self.pending);
        for at in pending.writers(atom) {
            self.culprit.get_or_insert(at);
            if let Some(value) = pending.writes[at].values.get(atom).and_then(|it| it.word()) {
                range = (range.0.min(value), range.1.max(value));
            }
        }
        // Any increase may follow any new value.
        for writes in pending.writers(atom).map(|at| &pending.writes[at]) {
            if let Some(&increase) = writes.increases.get(atom) {
                let increase = self.exact(|_| i64::try_from(increase)).unwrap_or(0);
                range = self.combine(Arithmetic::Add, range, (increase.min(0), increase.max(0)));
            }
            for &increase in writes.real_increases.get(atom).into_iter().flatten() {
                let either = (increase.min(0), increase.max(0));
                range = self.combine(Arithmetic::RealAdd, range, either);
            }
        }
        range
    }

    fn combine(&mut self, operation: Arithmetic, left: Range, right: Range) -> Range {
        // Everywhere else, the extremes lie at the corners.
        self.may_fail |= match operation.on_integers() {
            Arithmetic::Divide => right.0 <= 0 && 0 <= right.1,
            Arithmetic::Remainder => left.0 != left.1 || right.0 != right.1,
            _ => false,
        };
        let corners = [
            (left.0, right.0),
            (left.0, right.1),
            (left.1, right.0),
            (left.1, right.1),
        ];
        let [a, b, c, d] = corners.map(|(x, y)| self.exact(|_| operation.apply(x, y)).unwrap_or(0));
        (a.min(b).min(c).min(d), a.max(b).max(c).max(d))
    }

    /// Whether some effects are surely the same in every case.
    pub fn is_determinate(&mut self, effects: &[Effect], bindings: &mut Bindings) -> bool {
        effects.iter().all(|effect| match effect {
            Effect::Add(_) | Effect::Delete(_) | Effect::Assign(..) => true,
            Effect::Update(_, _, amount) => {
                let (least, most) = self.range(amount, bindings);
                least == most
            }
            Effect::If(condition, then, otherwise) => (self.truth(condition, bindings))
                .is_some_and(|it| self.is_determinate(if it { then } else { otherwise }, bindings)),
            Effect::For(variables, body) => {
                !self.each(variables, bindings, &mut |rough, bindings| {
                    !rough.is_determinate(body, bindings)
                })
            }
        })
    }
}

/// A conjunction or a disjunction, part by part.
struct Junction {
    decisive: bool,
    truth: Option<bool>,
}

impl Junction {
    fn new(decisive: bool) -> Self {
        let truth = Some(!decisive);
        Self { decisive, truth }
    }

    /// Says whether this part decides it.
    fn add(&mut self, part: Option<bool>) -> bool {
        if part != Some(!self.decisive) {
            self.truth = part;
        }
        part == Some(self.decisive)
    }
}
