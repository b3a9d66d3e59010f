//! Converts between the user's `f64`s and the units in which the reader counts a problem's numbers.

use search_model::real::SLACK;

use super::Import;
use crate::ProblemError;
use crate::model::{
    Atom, Comparison, Condition, Costs, Extent, GroundAtom, Instance, Number, Real, SymbolId,
    SymbolKind, Value, Wish,
};

/// The number of units of `1 / scale` in `value`, if that is whole.
fn whole_units(value: f64, scale: i64) -> Option<i64> {
    let units = (value * scale as f64).round();
    let is_exact = (units / scale as f64 - value).abs() <= SLACK;
    (is_exact && units.abs() < i64::MAX as f64).then_some(units as i64)
}

fn step_of(scale: i64) -> f64 {
    1.0 / scale as f64
}

impl Import {
    /// A value of the state as the user sees it.
    pub fn shown(&self, symbol: SymbolId, value: Value) -> Value {
        let Value::Number(units) = value else {
            return value;
        };
        let scale = self.reading().domain.symbol(symbol).scale;
        Value::Real(Real::new(units as f64 / scale as f64).expect("a scale is positive"))
    }

    /// The user's value as the state holds it.
    pub fn held(
        &self,
        instance: &Instance,
        atom: &GroundAtom,
        value: Value,
    ) -> Result<Value, ProblemError> {
        self.require_in_state(atom.symbol)?;
        let symbol = instance.domain.symbol(atom.symbol);
        // The Rust type is wider where the domain alone could not tell which objects fit.
        for (&ty, &object) in symbol.params.iter().zip(&atom.args) {
            if !instance.admits(Extent::Objects(ty), object) {
                return Err(ProblemError::UnknownObject {
                    type_name: instance.domain.types[ty as usize].clone(),
                    object: instance.host.object_name(object),
                });
            }
        }
        match (symbol.kind, value) {
            (SymbolKind::Number, Value::Real(real)) if !symbol.is_fixed => {
                let units = whole_units(real.get(), symbol.scale);
                units
                    .map(Value::Number)
                    .ok_or_else(|| ProblemError::BetweenUnits {
                        name: instance.atom_name(atom),
                        value: real.get().to_string(),
                        unit: step_of(symbol.scale).to_string(),
                    })
            }
            _ => Ok(value),
        }
    }

    fn require_in_state(&self, symbol: SymbolId) -> Result<(), ProblemError> {
        let reading = self.reading();
        if !reading.is_priced[symbol as usize] {
            return Ok(());
        }
        let name = &reading.domain.symbol(symbol).name;
        let message = format!(
            "`{name}` only adds up costs in this problem, so it is not part of the state; \
             a problem whose own goal reads it keeps it"
        );
        Err(ProblemError::Pddl { message })
    }

    /// Restates a condition that the problem was not read with.
    pub fn restate(&self, condition: &mut Condition) -> Result<(), ProblemError> {
        match condition {
            Condition::Not(inner) => self.restate(inner),
            Condition::And(parts) | Condition::Or(parts) => {
                parts.iter_mut().try_for_each(|part| self.restate(part))
            }
            Condition::Compare(relation, left, right) => {
                let (Number::State(atom), Number::Real(bound)) = (&**left, &**right) else {
                    let message = "in a domain from PDDL, `achieve` can compare only a function with a constant";
                    return Err(ProblemError::Pddl {
                        message: message.to_owned(),
                    });
                };
                self.require_in_state(atom.symbol)?;
                *condition = self.comparison(atom, *relation, bound.get());
                Ok(())
            }
            _ => Ok(()),
        }
    }

    fn comparison(&self, atom: &Atom, relation: Comparison, bound: f64) -> Condition {
        let symbol = self.reading().domain.symbol(atom.symbol);
        let real =
            |value| Number::Real(Real::new(value).expect("the slack is too small to overflow"));
        let (low, high) = match (symbol.kind, whole_units(bound, symbol.scale)) {
            (SymbolKind::Real, _) => (real(bound - SLACK), real(bound + SLACK)),
            (_, Some(units)) => (Number::Constant(units), Number::Constant(units)),
            _ => {
                let units = bound * symbol.scale as f64;
                (
                    Number::Constant(units.ceil() as i64),
                    Number::Constant(units.floor() as i64),
                )
            }
        };
        let compare = |relation, bound: Number| {
            Condition::Compare(relation, Number::State(atom.clone()).into(), bound.into())
        };
        match relation {
            Comparison::AtLeast | Comparison::Less => compare(relation, low),
            Comparison::AtMost | Comparison::Greater => compare(relation, high),
            _ if low == high => compare(relation, low),
            Comparison::Equal => Condition::And(vec![
                compare(Comparison::AtLeast, low),
                compare(Comparison::AtMost, high),
            ]),
            Comparison::NotEqual => Condition::Or(vec![
                compare(Comparison::Less, low),
                compare(Comparison::Greater, high),
            ]),
        }
    }

    /// Likewise a wish, whose worth must be a whole number of the units of cost.
    pub fn restate_wish(&self, wish: &mut Wish) -> Result<(), ProblemError> {
        let costs = self.reading().domain.costs;
        if let (Value::Real(worth), false) = (wish.worth, costs == Costs::Real) {
            let between = || ProblemError::BetweenUnits {
                name: "the worth of a wish".to_owned(),
                value: worth.get().to_string(),
                unit: step_of(costs.scale()).to_string(),
            };
            wish.worth =
                Value::Number(whole_units(worth.get(), costs.scale()).ok_or_else(between)?);
        }
        self.restate(&mut wish.condition)
    }
}
