//! Random conditions, numbers and effects over the variables in scope.

use super::{Maker, pick};
use crate::model::{
    Arithmetic, Atom, Comparison, Condition, Effect, Extent, Number, Real, RustCall, SymbolKind,
    Term, TypeId, Unary, Update,
};

impl Maker {
    pub(super) fn term(&mut self, ty: TypeId) -> Term {
        let fits = |slot: &u32| self.scope[*slot as usize].extent == Extent::Objects(ty);
        let slots: Vec<u32> = (0..self.scope.len() as u32).filter(fits).collect();
        if slots.is_empty() || self.chance(12) {
            return Term::Object(pick(&mut self.rng, &self.members[ty as usize]));
        }
        // The later of two draws, so that a quantifier's own variable is mostly used.
        Term::Variable(pick(&mut self.rng, &slots).max(pick(&mut self.rng, &slots)))
    }

    pub(super) fn atom(&mut self, wanted: impl Fn(SymbolKind) -> bool) -> Option<Atom> {
        let symbols = (0..self.readable)
            .chain(self.own_rule)
            .filter(|&id| wanted(self.domain.symbol(id).kind));
        let symbols: Vec<_> = symbols.collect();
        let symbol = *self.rng.choice(&symbols)?;
        let params = self.domain.symbol(symbol).params.clone();
        Some(Atom {
            symbol,
            args: params.into_iter().map(|ty| self.term(ty)).collect(),
        })
    }

    fn object_value(&mut self) -> Option<(Atom, Term)> {
        let atom = self.atom(|kind| matches!(kind, SymbolKind::Object(_)))?;
        let SymbolKind::Object(ty) = self.domain.symbol(atom.symbol).kind else {
            return None;
        };
        Some((atom, self.term(ty)))
    }

    fn block(&mut self) -> RustCall {
        let args = (0..self.scope.len() as u32).collect();
        RustCall::new(self.rng.u32(..8), args, "block")
    }

    fn without_recursion<T>(&mut self, make: impl FnOnce(&mut Self) -> T) -> T {
        let own_rule = self.own_rule.take();
        let made = make(self);
        self.own_rule = own_rule;
        made
    }

    pub(super) fn conjunction(&mut self, depth: u32, most: u32) -> Condition {
        Condition::And(
            (0..self.rng.u32(1..=most))
                .map(|_| self.condition(depth))
                .collect(),
        )
    }

    pub(super) fn quantified(&mut self, universal: bool, depth: u32) -> Condition {
        let (variables, body) = self.scoped(|maker| {
            if universal {
                Condition::Or(vec![
                    !maker.without_recursion(|maker| maker.condition(0)),
                    maker.condition(depth - 1),
                ])
            } else {
                maker.conjunction(depth - 1, 2)
            }
        });
        if universal {
            Condition::All(variables, Box::new(body))
        } else {
            Condition::Any(variables, Box::new(body))
        }
    }

    pub(super) fn condition(&mut self, depth: u32) -> Condition {
        let compound = self.features.formulas && depth > 0;
        match self.rng.u32(..16) {
            0 if compound => Condition::Or(vec![
                self.conjunction(depth - 1, 2),
                self.condition(depth - 1),
            ]),
            kind @ (1 | 2) if compound => self.quantified(kind == 1, depth),
            3 if compound => !self.without_recursion(|maker| maker.conjunction(depth - 1, 2)),
            4 | 5 => !self.without_recursion(|maker| maker.condition(0)),
            6 if !self.scope.is_empty() => {
                let ty = self.any_type();
                !Condition::Same(self.term(ty), self.term(ty))
            }
            7..=9 if self.features.numbers => {
                use Comparison::{AtLeast, AtMost, Equal, Greater, Less, NotEqual};
                let comparison = pick(
                    &mut self.rng,
                    &[AtLeast, AtMost, Equal, Greater, Less, NotEqual],
                );
                self.without_recursion(|maker| {
                    let sides = [maker.number(depth), maker.number(0)];
                    Condition::mixed(comparison, sides, &maker.domain)
                })
            }
            10 | 11 if let Some((atom, value)) = self.object_value() => Condition::Is(atom, value),
            12 if self.features.rust_blocks => Condition::Rust(self.block()),
            _ => Condition::Fact(
                self.atom(|kind| matches!(kind, SymbolKind::Fact | SymbolKind::Derived))
                    .unwrap(),
            ),
        }
    }

    pub(super) fn number(&mut self, depth: u32) -> Number {
        use Arithmetic::{Add, Divide, Max, Min, Multiply, Remainder, Subtract};
        let range = self
            .scope
            .iter()
            .zip(0..)
            .find_map(|(variable, slot)| match variable.extent {
                Extent::Integers { first, .. } => Some(Number::Variable { slot, first }),
                Extent::Objects(_) => None,
            });
        match self.rng.u32(..16) {
            0..=2 if depth > 0 => {
                let operation = pick(
                    &mut self.rng,
                    &[Add, Add, Subtract, Subtract, Multiply, Min, Max],
                );
                let sides = [self.number(depth - 1), self.number(depth - 1)];
                self.mixed(operation, sides)
            }
            10..=12 if self.features.faults && depth > 0 => {
                let sides = [self.number(0), self.number(0)];
                self.mixed(Divide, sides)
            }
            3 if depth > 0 => {
                let operation = pick(&mut self.rng, &[Divide, Remainder]);
                let sides = [self.number(depth - 1), Number::Constant(2)];
                self.mixed(operation, sides)
            }
            13 if depth > 0 && self.wants_fraction(100) => {
                let (function, inner) =
                    (pick(&mut self.rng, &Unary::NAMED).1, self.number(depth - 1));
                let inner = if self.features.faults {
                    inner
                } else {
                    Number::Abs(inner.into())
                };
                inner.passed_to(function, &self.domain)
            }
            9 if self.features.faults && self.wants_fraction(20) => real(f64::MAX),
            4 | 5 if depth > 0 => {
                let (variables, (filter, term)) =
                    self.scoped(|maker| (maker.condition(0), maker.number(0)));
                Number::Sum(variables, Box::new(filter), Box::new(term))
            }
            6 | 7 if let Some(variable) = range => variable,
            8 if self.features.rust_blocks => Number::Rust(self.block()),
            9 if self.features.faults && self.chance(10) => Number::Constant(i64::MAX),
            _ if self.chance(60)
                && let Some(atom) = self.atom(SymbolKind::is_number) =>
            {
                Number::State(atom)
            }
            _ if self.wants_fraction(50) => real(pick(&mut self.rng, self.features.fractions)),
            _ => Number::Constant(self.rng.i64(0..4)),
        }
    }

    fn mixed(&self, operation: Arithmetic, sides: [Number; 2]) -> Number {
        Number::mixed(operation, sides, &self.domain)
    }

    /// The number as an `i64`.
    pub(super) fn whole(&self, number: Number) -> Number {
        number.passed_to(Unary::Round, &self.domain)
    }

    pub(super) fn effect(&mut self, depth: u32) -> Effect {
        let nested = self.features.conditional_effects && depth > 0;
        match self.rng.u32(..14) {
            0..=2 if nested => {
                let otherwise = if self.chance(30) {
                    vec![self.effect(depth - 1)]
                } else {
                    Vec::new()
                };
                Effect::If(self.condition(1), vec![self.effect(depth - 1)], otherwise)
            }
            3 | 4 if nested => {
                let make = |maker: &mut Self| {
                    Effect::If(
                        maker.condition(0),
                        vec![maker.effect(depth - 1)],
                        Vec::new(),
                    )
                };
                let (variables, body) = self.scoped(make);
                Effect::For(variables, vec![body])
            }
            5..=7 if let Some(atom) = self.atom(SymbolKind::is_number) => self.update(atom),
            8 | 9 if let Some((atom, value)) = self.object_value() => Effect::Assign(atom, value),
            _ => {
                let mut atom = self.atom(|kind| kind == SymbolKind::Fact).unwrap();
                if self.tokens.contains(&atom.symbol) {
                    atom = self.atom(|kind| kind == SymbolKind::Fact).unwrap();
                }
                if self.chance(60) {
                    Effect::Add(atom)
                } else {
                    Effect::Delete(atom)
                }
            }
        }
    }

    /// A change that keeps the number small, unless the space is to be endless.
    fn update(&mut self, atom: Atom) -> Effect {
        use Arithmetic::{Add, Divide, Max, Min, Multiply, Remainder, Subtract};
        let now = Number::State(atom.clone());
        let is_real = now.is_real(&self.domain);
        let step = match is_real {
            true => real(pick(&mut self.rng, self.features.fractions)),
            false => Number::Constant(self.rng.i64(1..=2)),
        };
        let change = |maker: &Self, update: Update, amount: Number| match is_real {
            true => Effect::Update(
                atom.clone(),
                update.on_reals(),
                amount.into_real(&maker.domain),
            ),
            false => Effect::Update(atom.clone(), update, maker.whole(amount)),
        };
        let by = |maker: &Self, operation, left, right| {
            maker.mixed(operation, [left, Number::Constant(right)])
        };
        if self.features.endless && self.chance(60) {
            let (update, amount) = match self.rng.u32(..8) {
                0..=3 => (Update::Increase, step),
                4 | 5 => (Update::Decrease, step),
                6 => (Update::Increase, self.number(0)),
                _ => (Update::Set, by(self, Multiply, now, 1 << 20)),
            };
            return change(self, update, amount);
        }
        let guarded = |maker: &Self, comparison, bound, update, amount| {
            let sides = [now.clone(), Number::Constant(bound)];
            let guard = Condition::mixed(comparison, sides, &maker.domain);
            Effect::If(guard, vec![change(maker, update, amount)], Vec::new())
        };
        let value = match self.rng.u32(..7) {
            0 | 1 => return guarded(self, Comparison::Less, 4, Update::Increase, step),
            2 if is_real && self.chance(30) => {
                let half = by(self, Divide, now.clone(), 2);
                return guarded(self, Comparison::Greater, 1, Update::Set, half);
            }
            2 => return guarded(self, Comparison::Greater, 0, Update::Decrease, step),
            3 => by(self, Min, self.mixed(Add, [now, step]), 5),
            4 => by(self, Max, self.mixed(Subtract, [now, step]), 0),
            5 => {
                let any = self.number(1);
                by(self, Remainder, any, 3)
            }
            _ => step,
        };
        change(self, Update::Set, value)
    }
}

fn real(value: f64) -> Number {
    Number::Real(Real::new(value).unwrap())
}
