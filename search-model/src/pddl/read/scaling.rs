//! Turns `scale-up` and `scale-down`, which the model lacks, into assignments.
//!
//! A step's factors for one number multiply. To scale a number and also change it in another way
//! is a conflict, as in PDDL 2.1.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Context;
use super::unrolling::{Unrolling, Write, any_update, touches};
use crate::pddl::ErrorKind;
use crate::pddl::error::Checked;
use crate::pddl::syntax::Word;
use crate::{Arithmetic, Atom, Condition, Effect, Number, Slot, Term, Update};

/// An action's effects. In `scalings`, each update's amount is its factor.
#[derive(Default)]
pub(super) struct Changes {
    pub(super) plain: Vec<Effect>,
    pub(super) scalings: Vec<Effect>,
}

impl Changes {
    pub(super) fn is_empty(&self) -> bool {
        self.plain.is_empty() && self.scalings.is_empty()
    }

    pub(super) fn extend(&mut self, more: Self) {
        self.plain.extend(more.plain);
        self.scalings.extend(more.scalings);
    }

    pub(super) fn inside_unless_empty<T: Clone>(
        self,
        head: T,
        wrap: fn(T, Vec<Effect>) -> Effect,
    ) -> Self {
        if self.is_empty() {
            self
        } else {
            self.inside(head, wrap)
        }
    }

    /// The same changes inside a `when` or a `forall`.
    pub(super) fn inside<T: Clone>(self, head: T, wrap: fn(T, Vec<Effect>) -> Effect) -> Self {
        let mut scalings = Vec::new();
        if !self.scalings.is_empty() {
            scalings.push(wrap(head.clone(), self.scalings));
        }
        let plain = vec![wrap(head, self.plain)];
        Self { plain, scalings }
    }
}

impl Context<'_> {
    /// The effects of the action whose parameters are in scope.
    pub(super) fn scaled(&self, action: Word<'_>, changes: Changes) -> Checked<Vec<Effect>> {
        let Changes {
            mut plain,
            mut scalings,
        } = changes;
        let params = self.scope.len() as Slot;
        let mut scaled = FxHashSet::default();
        let may_repeat = any_update(&scalings, params, &mut |target, _, slots| {
            let is_named = |slot| target.args.contains(&Term::Variable(slot));
            !scaled.insert(target.symbol) || !(params..slots).all(is_named)
        });
        if may_repeat || touches(&plain, &scaled) {
            let is_quantified = |effects| any_update(effects, 0, &mut |_, _, slots| slots > 0);
            if !self.types.has_every_object && (is_quantified(&scalings) || is_quantified(&plain)) {
                let message =
                    "with this `scale-up` or `scale-down`, a `forall` needs a problem's objects";
                return Err(action.mistake(ErrorKind::Unsupported, message.to_owned()));
            }
            scalings = self.products(&plain, &scalings)?;
        } else {
            multiply_singly(&mut scalings);
        }
        plain.extend(scalings);
        Ok(plain)
    }

    /// For each scaled number, an assignment that takes in every factor that may be for it.
    fn products(&self, plain: &[Effect], scalings: &[Effect]) -> Checked<Vec<Effect>> {
        let writes = Unrolling::writes(self, plain, scalings)?;
        let is_fixed = |atom: &Atom| atom.args.iter().all(|t| matches!(t, Term::Object(_)));
        let open: Vec<_> = writes.iter().filter(|w| !is_fixed(&w.target)).collect();
        let mut by_target = FxHashMap::<&Atom, Vec<&Write>>::default();
        for write in &writes {
            by_target.entry(&write.target).or_default().push(write);
        }
        let mut effects = Vec::new();
        for Write { target, .. } in writes.iter().filter(|write| write.is_scaling) {
            let Some(own) = by_target.remove(target) else {
                continue;
            };
            let candidates = match is_fixed(target) {
                true => [&own[..], &open].concat(),
                false => writes.iter().collect(),
            };
            let own = own.iter().filter(|write| write.is_scaling);
            let is_scaled = Condition::Or(own.map(|w| Condition::And(w.when.clone())).collect());
            let assignment = self.product(target, &candidates)?;
            effects.push(Effect::If(is_scaled, assignment, Vec::new()));
        }
        Ok(effects)
    }

    fn product(&self, target: &Atom, candidates: &[&Write]) -> Checked<Vec<Effect>> {
        let (mut factors, mut conflicts) = (vec![Number::State(target.clone())], Vec::new());
        for write in candidates {
            self.meter.work(size_of::<Write>())?;
            let Some(mut when) = sameness(target, &write.target) else {
                continue;
            };
            self.meter.hold(2 * write.bytes)?;
            when.extend_from_slice(&write.when);
            match write.is_scaling {
                true => factors.push(or_else_one(write.amount.clone(), when)),
                false => conflicts.push(Condition::And(when)),
            }
        }
        let set = |value| Effect::Update(target.clone(), Update::Set, value);
        let product = Number::balanced(Arithmetic::Multiply, factors);
        let mut effects = Vec::from_iter(product.map(set));
        if !conflicts.is_empty() {
            // The model lets writes agree by chance. These two never do.
            let clash = [0, 1].map(Number::Constant).map(set).into();
            effects.push(Effect::If(Condition::Or(conflicts), clash, Vec::new()));
        }
        Ok(effects)
    }
}

/// For scalings that are each the only write of their number.
fn multiply_singly(scalings: &mut [Effect]) {
    for effect in scalings {
        match effect {
            Effect::Update(target, _, factor) => {
                let old = Number::State(target.clone());
                *factor = Number::Binary(Arithmetic::Multiply, old.into(), factor.clone().into());
            }
            Effect::If(_, body, _) | Effect::For(_, body) => multiply_singly(body),
            _ => {}
        }
    }
}

/// What must hold for two atoms to be one, if they can be.
fn sameness(one: &Atom, other: &Atom) -> Option<Vec<Condition>> {
    let differing = one.args.iter().zip(&other.args).filter(|(a, b)| a != b);
    let tests = differing.map(|pair| match pair {
        (Term::Object(_), Term::Object(_)) => None,
        (&a, &b) => Some(Condition::Same(a, b)),
    });
    (one.symbol == other.symbol).then(|| tests.collect())?
}

/// The factor if all of `when` holds, and otherwise 1.
fn or_else_one(factor: Number, when: Vec<Condition>) -> Number {
    if when.is_empty() {
        return factor;
    }
    let one = || Box::new(Number::Constant(1));
    let excess = Number::Binary(Arithmetic::Subtract, factor.into(), one());
    let excess = Number::Sum(Vec::new(), Condition::And(when).into(), excess.into());
    Number::Binary(Arithmetic::Add, one(), excess.into())
}
