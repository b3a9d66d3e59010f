//! An agent as a plain table of ground actions, from which each peer's form is made.

use search_core::model::{
    Atom, Comparison, Condition, Effect, GroundAtom, Instance, Number, Step, SymbolKind, Term,
    Update, Value,
};
use search_core::{Situation, State};

/// Facts and numbers are known by their positions in [`Table::facts`] and [`Table::numbers`].
#[derive(Default)]
pub struct Needs {
    pub facts: Vec<(usize, bool)>,
    pub at_least: Vec<(usize, i64)>,
}

#[derive(Default)]
pub struct Action {
    pub name: String,
    pub needs: Needs,
    pub sets: Vec<(usize, bool)>,
    pub adds: Vec<(usize, i64)>,
    pub cost: u32,
}

pub struct Table<'a> {
    instance: &'a Instance,
    pub facts: Vec<GroundAtom>,
    pub numbers: Vec<GroundAtom>,
    pub actions: Vec<Action>,
    pub goal: Needs,
}

fn bind(atom: &Atom, args: &[u32]) -> GroundAtom {
    let object = |term: &Term| match *term {
        Term::Variable(slot) => args[slot as usize],
        Term::Object(object) => object,
    };
    GroundAtom {
        symbol: atom.symbol,
        args: atom.args.iter().map(object).collect(),
    }
}

fn constant(number: &Number) -> i64 {
    let Number::Constant(value) = number else {
        panic!("not every peer can say {number:?}")
    };
    *value
}

impl<'a> Table<'a> {
    /// Unchanging facts are compiled away, as someone writing for a peer would do.
    pub fn new(situation: &'a Situation) -> Self {
        let instance = situation.instance();
        let mut table = Self {
            instance,
            facts: Vec::new(),
            numbers: Vec::new(),
            actions: Vec::new(),
            goal: Needs::default(),
        };
        for (declared, operator) in instance.domain.operators.iter().zip(0..) {
            let bindings = declared
                .params
                .iter()
                .fold(vec![Vec::new()], |prefixes, param| {
                    let longer = |prefix: Vec<u32>| {
                        instance
                            .bindings(param.extent)
                            .map(move |last| [&prefix[..], &[last]].concat())
                    };
                    prefixes.into_iter().flat_map(longer).collect()
                });
            for args in bindings {
                let mut action = Action {
                    cost: constant(&declared.cost) as u32,
                    ..Action::default()
                };
                if table.require(&declared.pre, true, &args, &mut action.needs) {
                    declared
                        .effects
                        .iter()
                        .for_each(|effect| table.write(effect, &args, &mut action));
                    action.name = instance.step_name(&Step {
                        operator,
                        args: args.into(),
                    });
                    table.actions.push(action);
                }
            }
        }
        let mut goal = Needs::default();
        table.require(situation.goal(), true, &[], &mut goal);
        Self { goal, ..table }
    }

    fn position(&mut self, atom: GroundAtom) -> usize {
        let is_number = self.instance.domain.symbol(atom.symbol).kind == SymbolKind::Number;
        let atoms = if is_number {
            &mut self.numbers
        } else {
            &mut self.facts
        };
        atoms
            .iter()
            .position(|known| *known == atom)
            .unwrap_or_else(|| {
                atoms.push(atom);
                atoms.len() - 1
            })
    }

    fn is_unchanging(&self, atom: &Atom) -> bool {
        let mut effects = self
            .instance
            .domain
            .operators
            .iter()
            .flat_map(|operator| &operator.effects);
        !effects.any(|effect| matches!(effect, Effect::Add(written) | Effect::Delete(written) if written.symbol == atom.symbol))
    }

    /// Says whether the condition can hold.
    fn require(
        &mut self,
        condition: &Condition,
        truth: bool,
        args: &[u32],
        needs: &mut Needs,
    ) -> bool {
        match condition {
            Condition::And(parts) if truth => {
                return parts
                    .iter()
                    .all(|part| self.require(part, true, args, needs));
            }
            Condition::Not(inner) => return self.require(inner, !truth, args, needs),
            Condition::Fact(atom) if self.is_unchanging(atom) => {
                return self
                    .instance
                    .init
                    .iter()
                    .any(|entry| entry.0 == bind(atom, args))
                    == truth;
            }
            Condition::Fact(atom) => needs.facts.push((self.position(bind(atom, args)), truth)),
            Condition::Compare(Comparison::AtLeast, left, right)
                if truth && let Number::State(atom) = &**left =>
            {
                needs
                    .at_least
                    .push((self.position(bind(atom, args)), constant(right)));
            }
            other => panic!("not every peer can say {other:?}"),
        }
        true
    }

    fn write(&mut self, effect: &Effect, args: &[u32], action: &mut Action) {
        match effect {
            Effect::Add(atom) | Effect::Delete(atom) => {
                action.sets.push((
                    self.position(bind(atom, args)),
                    matches!(effect, Effect::Add(_)),
                ));
            }
            Effect::Update(atom, update @ (Update::Increase | Update::Decrease), amount) => {
                let sign = if *update == Update::Increase { 1 } else { -1 };
                action
                    .adds
                    .push((self.position(bind(atom, args)), sign * constant(amount)));
            }
            other => panic!("not every peer can say {other:?}"),
        }
    }

    pub fn fact_name(&self, fact: usize) -> String {
        self.instance.atom_name(&self.facts[fact])
    }

    pub fn number_name(&self, number: usize) -> String {
        self.instance.atom_name(&self.numbers[number])
    }

    pub fn truths(&self, state: &State) -> impl Iterator<Item = (usize, bool)> {
        self.facts
            .iter()
            .map(|fact| state.get(fact) == Some(Value::Truth(true)))
            .enumerate()
    }

    pub fn amounts(&self, state: &State) -> impl Iterator<Item = (usize, i64)> {
        let amount = |number| {
            if let Some(Value::Number(amount)) = state.get(number) {
                amount
            } else {
                0
            }
        };
        self.numbers.iter().map(amount).enumerate()
    }
}
