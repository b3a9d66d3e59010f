//! What a step changes.

use std::collections::BTreeMap;

use super::Fault;
use super::derived::Table;
use super::world::{Bindings, World, bind, narrow, object};
use crate::{
    Arithmetic, Condition, Effect, Event, GroundAtom, Number, Real, SymbolKind, Update, Value,
};

/// A step's writes, gathered before any is made.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Writes {
    pub values: BTreeMap<GroundAtom, Value>,
    pub increases: BTreeMap<GroundAtom, i128>,
    pub real_increases: BTreeMap<GroundAtom, Vec<i64>>,
}

impl Writes {
    pub fn of(event: &Event) -> Self {
        Self {
            values: event.writes.iter().cloned().collect(),
            ..Self::default()
        }
    }

    pub fn atoms(&self) -> impl Iterator<Item = &GroundAtom> {
        let increased = self.increases.keys().chain(self.real_increases.keys());
        self.values.keys().chain(increased)
    }

    /// Whether both give an atom one value, or both only add to it.
    pub fn commutes_on(&self, atom: &GroundAtom, other: &Self) -> bool {
        self.values.get(atom) == other.values.get(atom)
    }

    /// What gives back all that these deletions and decreases take.
    pub fn undone(&self) -> Self {
        let mut undone = self.clone();
        (undone.values.values_mut()).for_each(|value| *value = Value::Truth(true));
        undone.increases.values_mut().for_each(|it| *it = -*it);
        (undone.real_increases.values_mut().flatten()).for_each(|it| *it = -*it);
        undone
    }

    pub fn to_effects(&self) -> Vec<Effect> {
        let values = (self.values.iter()).map(|(atom, &value)| Effect::giving(atom, value));
        let increases = self.increases.iter().map(|(atom, &amount)| {
            Effect::Update(
                atom.into(),
                Update::Increase,
                Number::Constant(amount as i64),
            )
        });
        let reals = self.real_increases.iter().flat_map(|(atom, amounts)| {
            let amounts = amounts
                .iter()
                .map(|&word| Number::Real(Real::from_word(word)));
            amounts.map(move |amount| Effect::Update(atom.into(), Update::RealIncrease, amount))
        });
        values.chain(increases).chain(reals).collect()
    }
}

impl World<'_> {
    /// Changes the state in place, unless the effects fail.
    pub(super) fn perform(
        &mut self,
        effects: &[Effect],
        bindings: &mut Bindings,
    ) -> Result<(), Fault> {
        let writes = self.writes(effects, bindings)?;
        self.commit(writes)
    }

    pub(super) fn writes(
        &mut self,
        effects: &[Effect],
        bindings: &mut Bindings,
    ) -> Result<Writes, Fault> {
        let mut writes = Writes::default();
        self.gather(effects, bindings, &mut writes)?;
        Ok(writes)
    }

    /// What some writes would replace.
    pub(super) fn values_under(&self, writes: &Writes) -> Vec<(GroundAtom, Option<Value>)> {
        writes
            .atoms()
            .map(|atom| (atom.clone(), self.state.get(atom)))
            .collect()
    }

    pub(super) fn restore(&mut self, old: Vec<(GroundAtom, Option<Value>)>) {
        self.derived = Table::default();
        for (atom, value) in old {
            self.indexes.forget(atom.symbol);
            self.state
                .to_mut()
                .set(atom, value.unwrap_or(Value::Truth(false)));
        }
    }

    pub(super) fn commit(&mut self, mut writes: Writes) -> Result<(), Fault> {
        for (atom, increase) in std::mem::take(&mut writes.increases) {
            let total = narrow(i128::from(self.stored_number(&atom)?) + increase)?;
            self.write(atom, Value::Number(total), &mut writes)?;
        }
        for (atom, mut increases) in std::mem::take(&mut writes.real_increases) {
            increases.sort_unstable();
            let add = |total, increase| Arithmetic::RealAdd.apply(total, increase);
            let total = (increases.into_iter()).try_fold(self.stored_number(&atom)?, add)?;
            self.write(atom, Value::Real(Real::from_word(total)), &mut writes)?;
        }
        self.derived = Table::default();
        for (atom, value) in writes.values {
            self.indexes.forget(atom.symbol);
            self.state.to_mut().set(atom, value);
        }
        Ok(())
    }

    fn gather(
        &mut self,
        effects: &[Effect],
        bindings: &mut Bindings,
        writes: &mut Writes,
    ) -> Result<(), Fault> {
        for effect in effects {
            match effect {
                Effect::Add(atom) => {
                    let fact = bind(atom, bindings);
                    writes.values.insert(fact, Value::Truth(true));
                }
                Effect::Delete(atom) => {
                    let fact = bind(atom, bindings);
                    writes.values.entry(fact).or_insert(Value::Truth(false));
                }
                Effect::Assign(atom, term) => {
                    let value = Value::Object(object(*term, bindings));
                    self.write(bind(atom, bindings), value, writes)?;
                }
                Effect::Update(atom, update, amount) => {
                    let amount = self.number(amount, bindings)?;
                    let atom = bind(atom, bindings);
                    let exact = i128::from(amount);
                    match update {
                        Update::Set => {
                            let kind = self.instance.domain.symbol(atom.symbol).kind;
                            let value = Value::from_word(amount, kind == SymbolKind::Real);
                            self.write(atom, value, writes)?;
                        }
                        Update::Increase => *writes.increases.entry(atom).or_default() += exact,
                        Update::Decrease => *writes.increases.entry(atom).or_default() -= exact,
                        Update::RealIncrease => {
                            writes.real_increases.entry(atom).or_default().push(amount)
                        }
                        Update::RealDecrease => {
                            writes.real_increases.entry(atom).or_default().push(-amount)
                        }
                    }
                }
                Effect::If(condition, then, otherwise) => {
                    let holds = self.holds(condition, bindings)?;
                    self.gather(if holds { then } else { otherwise }, bindings, writes)?;
                }
                Effect::For(variables, body) => {
                    let always = Condition::TRUE;
                    let (filter, body) = match &body[..] {
                        [Effect::If(filter, then, otherwise)] if otherwise.is_empty() => {
                            (filter, then)
                        }
                        _ => (&always, body),
                    };
                    self.for_each(variables, filter, bindings, &mut |world, bindings| {
                        world.gather(body, bindings, writes)
                    })?;
                }
            }
        }
        Ok(())
    }

    fn write(&self, atom: GroundAtom, value: Value, writes: &mut Writes) -> Result<(), Fault> {
        if writes.values.get(&atom).is_some_and(|&old| old != value) {
            let atom = self.instance.atom_name(&atom);
            return Err(Fault::Conflict { atom });
        }
        writes.values.insert(atom, value);
        Ok(())
    }
}
