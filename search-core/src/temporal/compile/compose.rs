//! Joins two snap actions into one, by regressing the second through the effects of the first.

use super::for_each_write;
use crate::model::{
    Arithmetic, Atom, Condition, Effect, Extent, Instance, Number, Snap, SymbolKind, Term, Update,
    Variable,
};

pub(super) struct Composer<'a> {
    problem: &'a Instance,
    params: &'a [Variable],
    /// Never holds. An effect under it gives its atom a place in the state.
    impossible: Condition,
}

/// The effects of the first snap action.
struct Earlier<'a> {
    /// Those under no `for` or `if`.
    plain: Vec<(&'a Atom, &'a Effect)>,
    /// The symbols that the others write, and the derived facts that any may change.
    is_opaque: Vec<bool>,
}

impl<'a> Composer<'a> {
    pub fn new(problem: &'a Instance, params: &'a [Variable], impossible: Condition) -> Self {
        Self {
            problem,
            params,
            impossible,
        }
    }

    /// The snap action that does one and then the other, unless that is too hard to say.
    pub fn then(&self, first: &Snap, second: &Snap) -> Option<Snap> {
        let earlier = self.earlier(&first.effects);
        let mut second = second.clone();
        self.condition(&mut second.pre, &earlier)?;
        self.effects(&mut second.effects, &earlier)?;
        let mut effects = Vec::new();
        for effect in &first.effects {
            effects.extend(self.unless_overwritten(effect, &second.effects)?);
        }
        effects.extend(second.effects);
        Some(Snap::new(
            Condition::And(vec![first.pre.clone(), second.pre]),
            effects,
        ))
    }

    fn earlier<'e>(&self, effects: &'e [Effect]) -> Earlier<'e> {
        let domain = &self.problem.domain;
        let (mut plain, mut written) = (Vec::new(), vec![false; domain.symbols.len()]);
        let mut is_opaque = written.clone();
        for effect in effects {
            if matches!(effect, Effect::If(condition, _, _) if *condition == self.impossible) {
                continue;
            }
            for_each_write(std::slice::from_ref(effect), &mut |atom, write| {
                written[atom.symbol as usize] = true;
                match std::ptr::eq(write, effect) {
                    true => plain.push((atom, write)),
                    false => is_opaque[atom.symbol as usize] = true,
                }
            });
        }
        for (symbol, is_changed) in domain.readers().spread(written).into_iter().enumerate() {
            is_opaque[symbol] |= is_changed && domain.symbols[symbol].kind == SymbolKind::Derived;
        }
        Earlier { plain, is_opaque }
    }

    /// The condition under which two atoms are one, unless they never are.
    fn same(&self, one: &Atom, other: &Atom) -> Option<Condition> {
        (one.symbol == other.symbol).then_some(())?;
        let members = |term| match term {
            Term::Variable(slot) => match self.params.get(slot as usize)?.extent {
                Extent::Objects(ty) => Some(self.problem.members[ty as usize].clone()),
                Extent::Integers { .. } => None,
            },
            Term::Object(object) => Some(vec![object]),
        };
        let mut parts = Vec::new();
        for (&left, &right) in one.args.iter().zip(&other.args).filter(|(a, b)| a != b) {
            if let (Some(left), Some(right)) = (members(left), members(right)) {
                left.iter()
                    .find(|object| right.binary_search(object).is_ok())?;
            }
            parts.push(Condition::Same(left, right));
        }
        Some(Condition::And(parts))
    }

    /// The earlier writes that may be to this atom, each with the condition that it is.
    fn writes<'e>(
        &self,
        atom: &Atom,
        earlier: &Earlier<'e>,
    ) -> Option<Vec<(Condition, &'e Effect)>> {
        let writes = earlier
            .plain
            .iter()
            .filter_map(|&(written, write)| Some((self.same(atom, written)?, write)));
        (earlier.is_opaque.get(atom.symbol as usize) != Some(&true)).then(|| writes.collect())
    }

    fn condition(&self, condition: &mut Condition, earlier: &Earlier) -> Option<()> {
        match condition {
            Condition::Fact(atom) | Condition::Is(atom, _) => {
                let mut writes = self.writes(atom, earlier)?;
                // An addition wins over a deletion, so it goes outermost.
                writes.sort_by_key(|(_, write)| matches!(write, Effect::Add(_)));
                let wanted = match *condition {
                    Condition::Is(_, value) => Some(value),
                    _ => None,
                };
                for (same, write) in writes {
                    let old = std::mem::replace(condition, Condition::TRUE);
                    *condition = match (write, wanted) {
                        (Effect::Add(_), _) if same == Condition::TRUE => same,
                        (Effect::Add(_), _) => Condition::Or(vec![same, old]),
                        (&Effect::Assign(_, value), Some(wanted)) => Condition::Or(vec![
                            Condition::And(vec![same.clone(), Condition::Same(value, wanted)]),
                            Condition::And(vec![!same, old]),
                        ]),
                        _ => Condition::And(vec![old, !same]),
                    };
                }
            }
            Condition::Compare(_, left, right) => {
                self.number(left, earlier)?;
                self.number(right, earlier)?;
            }
            Condition::Not(body) | Condition::All(_, body) | Condition::Any(_, body) => {
                self.condition(body, earlier)?
            }
            Condition::And(parts) | Condition::Or(parts) => {
                parts
                    .iter_mut()
                    .try_for_each(|part| self.condition(part, earlier))?;
            }
            _ => {}
        }
        Some(())
    }

    fn number(&self, number: &mut Number, earlier: &Earlier) -> Option<()> {
        match number {
            Number::State(atom) => {
                for (same, write) in self.writes(atom, earlier)? {
                    let Effect::Update(_, update, amount) = write else {
                        continue;
                    };
                    let is_sure = same == Condition::TRUE;
                    // The variables of its own sums would take the slots of those around it here.
                    (!binds_variables(amount) && (is_sure || *update != Update::Set))
                        .then_some(())?;
                    let amount = match is_sure {
                        true => amount.clone(),
                        false => Number::Sum(Vec::new(), same.into(), amount.clone().into()),
                    };
                    let operation = match update {
                        Update::Set => {
                            *number = amount;
                            continue;
                        }
                        Update::Increase => Arithmetic::Add,
                        Update::Decrease => Arithmetic::Subtract,
                        Update::RealIncrease => Arithmetic::RealAdd,
                        Update::RealDecrease => Arithmetic::RealSubtract,
                    };
                    *number = Number::binary(operation, number.clone(), amount);
                }
            }
            Number::Binary(_, left, right) => {
                self.number(left, earlier)?;
                self.number(right, earlier)?;
            }
            Number::Abs(inner) | Number::Unary(_, inner) => self.number(inner, earlier)?,
            Number::Sum(_, filter, term) => {
                self.condition(filter, earlier)?;
                self.number(term, earlier)?;
            }
            _ => {}
        }
        Some(())
    }

    fn effects(&self, effects: &mut [Effect], earlier: &Earlier) -> Option<()> {
        effects.iter_mut().try_for_each(|effect| match effect {
            Effect::Update(_, _, amount) => self.number(amount, earlier),
            Effect::If(condition, then, otherwise) => {
                self.condition(condition, earlier)?;
                self.effects(then, earlier)?;
                self.effects(otherwise, earlier)
            }
            Effect::For(_, body) => self.effects(body, earlier),
            Effect::Add(_) | Effect::Delete(_) | Effect::Assign(..) => Some(()),
        })
    }

    /// An earlier effect, kept from the atoms that later ones overwrite.
    fn unless_overwritten(&self, effect: &Effect, later: &[Effect]) -> Option<Vec<Effect>> {
        if matches!(effect, Effect::If(condition, _, _) if *condition == self.impossible) {
            return Some(vec![effect.clone()]);
        }
        let (mut unless, mut is_clear) = (Vec::new(), true);
        for_each_write(std::slice::from_ref(effect), &mut |atom, write| {
            for outer in later {
                for_each_write(std::slice::from_ref(outer), &mut |other, rival| {
                    let are_plain = std::ptr::eq(write, effect) && std::ptr::eq(rival, outer);
                    let same = if are_plain {
                        self.same(atom, other)
                    } else {
                        (atom.symbol == other.symbol).then_some(Condition::TRUE)
                    };
                    match (same, write, rival) {
                        (None, ..) | (_, Effect::Delete(_), _) | (_, _, Effect::Add(_)) => {}
                        (_, Effect::Update(_, own, _), Effect::Update(_, update, _))
                            if *update != Update::Set =>
                        {
                            is_clear &= *own != Update::Set;
                        }
                        (Some(same), ..) => {
                            is_clear &= are_plain;
                            unless.push(same);
                        }
                    }
                });
            }
        });
        is_clear.then_some(())?;
        if unless.is_empty() {
            return Some(vec![effect.clone()]);
        }
        let under = |condition| Effect::If(condition, vec![effect.clone()], Vec::new());
        let is_sure = unless.contains(&Condition::TRUE);
        let kept = (!is_sure).then(|| under(!Condition::Or(unless)));
        let placed =
            (!matches!(effect, Effect::Update(..))).then(|| under(self.impossible.clone()));
        Some(kept.into_iter().chain(placed).collect())
    }
}

fn binds_variables(number: &Number) -> bool {
    match number {
        Number::Sum(..) => true,
        Number::Binary(_, left, right) => binds_variables(left) || binds_variables(right),
        Number::Abs(inner) | Number::Unary(_, inner) => binds_variables(inner),
        _ => false,
    }
}
