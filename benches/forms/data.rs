//! The facts of a PDDL problem as plain Rust data, such as a program would hand to `problem!`.

use std::collections::BTreeMap;

use search_core::model::{Condition, Instance, Term};

/// The arguments of each predicate's facts. An object is a number.
#[derive(Default)]
pub struct Facts(BTreeMap<String, Vec<Vec<u32>>>);

impl Facts {
    pub fn of(&self, predicate: &str) -> &[Vec<u32>] {
        self.0.get(predicate).map_or(&[], Vec::as_slice)
    }

    /// The objects of which a predicate holds, in order.
    pub fn objects(&self, predicate: &str) -> Vec<u32> {
        let mut objects: Vec<_> = self.of(predicate).iter().map(|args| args[0]).collect();
        objects.sort_unstable();
        objects
    }
}

pub struct Data {
    pub objects: Vec<u32>,
    pub init: Facts,
    pub goal: Facts,
}

impl Data {
    /// `None` unless the goal is a list of facts.
    pub fn new(instance: &Instance) -> Option<Self> {
        let note = |facts: &mut Facts, symbol, args| {
            let name = instance.domain.symbol(symbol).name.to_lowercase();
            facts.0.entry(name).or_default().push(args);
        };
        let (mut init, mut goal) = (Facts::default(), Facts::default());
        for (atom, _) in &instance.init {
            note(&mut init, atom.symbol, atom.args.to_vec());
        }
        let parts = match &instance.goal {
            Condition::And(parts) => parts,
            other => std::slice::from_ref(other),
        };
        for part in parts {
            let Condition::Fact(atom) = part else {
                return None;
            };
            let object = |term: &Term| match *term {
                Term::Object(object) => Some(object),
                Term::Variable(_) => None,
            };
            let args = atom.args.iter().map(object).collect::<Option<_>>()?;
            note(&mut goal, atom.symbol, args);
        }
        let objects = instance.members.iter().max_by_key(|all| all.len())?;
        Some(Self {
            objects: objects.clone(),
            init,
            goal,
        })
    }
}
