//! Seeded random small problems.

mod formulas;
mod tasks;

pub use tasks::random_hierarchy;

use std::sync::Arc;

use crate::model::eval::Interpreter;
use crate::model::{
    Atom, Comparison, Condition, Constraint, Domain, Effect, Extent, GroundAtom, Host, Instance,
    Number, ObjectId, Operator, Real, Rule, Semantics, Symbol, SymbolId, SymbolKind, Term, TypeId,
    Value, Variable,
};
use fastrand::Rng;

use super::brute_force::{all_bindings, all_steps};

/// What a random problem may use beyond STRIPS with negation and fixed costs.
#[derive(Clone, Copy, Debug, Default)]
#[allow(clippy::struct_excessive_bools)]
pub struct Features {
    /// Disjunctions and quantifiers.
    pub formulas: bool,
    pub numbers: bool,
    pub object_values: bool,
    pub conditional_effects: bool,
    pub derived_facts: bool,
    pub constraints: bool,
    /// They are easy to break, and in many ways at once.
    pub intricate_constraints: bool,
    pub rust_blocks: bool,
    /// Division by zero, overflow, clashing writes, negative costs and values never given.
    pub faults: bool,
    /// Enough objects that quantifiers are ground by joins.
    pub crowded: bool,
    /// Numbers that nothing bounds, some of which double until they overflow, and many free steps.
    pub endless: bool,
    /// PDDL's meaning for the faults, with more values that were never given.
    pub pddl: bool,
    /// Unless this is empty, most numbers are `f64`s, which move by these amounts.
    pub fractions: &'static [f64],
}

/// Amounts whose sums depend on rounding.
pub const ROUNDED: [f64; 4] = [0.7, 1.1, 1.5, 2.2];

impl Features {
    pub fn with_fractions(self, fractions: &'static [f64]) -> Self {
        Self {
            numbers: true,
            fractions,
            ..self
        }
    }

    /// A mix that depends on the seed. Every fourth is plain STRIPS.
    pub fn mixed(seed: u64) -> Self {
        let mut rng = Rng::with_seed(!seed);
        let mut chance = |percent| !seed.is_multiple_of(4) && rng.u32(..100) < percent;
        Self {
            formulas: chance(50),
            numbers: chance(50),
            object_values: chance(40),
            conditional_effects: chance(40),
            derived_facts: chance(35),
            constraints: chance(35),
            rust_blocks: chance(25),
            crowded: chance(20),
            ..Self::default()
        }
    }
}

struct Letters;

impl Host for Letters {
    fn object_name(&self, object: ObjectId) -> String {
        format!("o{object}")
    }

    fn call(&self, block: u32, args: &[u32]) -> i64 {
        args.iter().fold(i64::from(block), |mixed, &arg| {
            (mixed * 7 + i64::from(arg) + 1) % 11
        }) % 3
    }
}

/// A problem that is often solvable in a few steps. Its start may break a constraint.
pub fn random_model(seed: u64, features: Features) -> Instance {
    made(seed, features).1
}

fn made(seed: u64, features: Features) -> (Maker, Instance) {
    let mut maker = Maker {
        rng: Rng::with_seed(seed),
        features,
        domain: Domain::new("random"),
        members: Vec::new(),
        scope: Vec::new(),
        readable: 0,
        own_rule: None,
        tokens: Vec::new(),
    };
    if features.pddl {
        maker.domain.semantics = Semantics::Pddl;
    }
    maker.declare();
    maker.define();
    let mut instance = Instance::new(
        format!("seed-{seed}"),
        Arc::new(maker.domain.clone()),
        maker.members.clone(),
        Vec::new(),
        Condition::TRUE,
        Arc::new(Letters),
    );
    instance.init = maker.start(&instance);
    instance.goal = maker.goal(&instance);
    (maker, instance)
}

/// Every atom that a state can say something about.
pub fn stated_atoms(instance: &Instance) -> Vec<GroundAtom> {
    let symbols = instance
        .domain
        .symbols
        .iter()
        .zip(0..)
        .filter(|(symbol, _)| symbol.kind != SymbolKind::Derived);
    let atoms = symbols.flat_map(|(declared, symbol)| {
        let extents = declared.params.iter().map(|&ty| Extent::Objects(ty));
        all_bindings(instance, extents)
            .into_iter()
            .map(move |args| GroundAtom { symbol, args })
    });
    atoms.collect()
}

/// A value of the right kind for an atom.
pub fn random_value(rng: &mut Rng, instance: &Instance, atom: &GroundAtom) -> Value {
    match instance.domain.symbol(atom.symbol).kind {
        SymbolKind::Fact | SymbolKind::Derived => Value::Truth(rng.bool()),
        SymbolKind::Number => Value::Number(rng.i64(0..4)),
        SymbolKind::Real => Value::Real(Real::new(f64::from(rng.u8(..8)) / 2.0).unwrap()),
        SymbolKind::Object(ty) => Value::Object(pick(rng, &instance.members[ty as usize])),
    }
}

/// A condition that an atom holds a value.
pub fn literal(atom: &GroundAtom, value: Value) -> Condition {
    match value {
        Value::Truth(true) => Condition::Fact(atom.into()),
        Value::Truth(false) => !Condition::Fact(atom.into()),
        Value::Object(object) => Condition::Is(atom.into(), Term::Object(object)),
        Value::Real(real) => compare(
            Comparison::Equal,
            Number::State(atom.into()),
            Number::Real(real),
        ),
        Value::Number(number) => compare(
            Comparison::Equal,
            Number::State(atom.into()),
            Number::Constant(number),
        ),
    }
}

fn compare(comparison: Comparison, left: Number, right: Number) -> Condition {
    Condition::Compare(comparison, Box::new(left), Box::new(right))
}

fn pick<T: Copy>(rng: &mut Rng, items: &[T]) -> T {
    items[rng.usize(..items.len())]
}

struct Maker {
    rng: Rng,
    features: Features,
    domain: Domain,
    members: Vec<Vec<ObjectId>>,
    scope: Vec<Variable>,
    /// Formulas read the symbols before this one.
    readable: SymbolId,
    /// The derived fact being defined, where it may be read without negation.
    own_rule: Option<SymbolId>,
    /// Facts that start with one last argument each, and that operators mostly move along it.
    tokens: Vec<SymbolId>,
}

impl Maker {
    fn chance(&mut self, percent: u32) -> bool {
        self.rng.u32(..100) < percent
    }

    /// Draws nothing in a problem without fractions, so that a seed gives the same one as ever.
    fn wants_fraction(&mut self, percent: u32) -> bool {
        !self.features.fractions.is_empty() && self.chance(percent)
    }

    fn any_type(&mut self) -> TypeId {
        self.rng.u32(..self.members.len() as u32)
    }

    fn declare(&mut self) {
        let mut objects = 0;
        for ty in 0..self.rng.u32(1..=2) {
            let count = if self.features.crowded && ty == 0 {
                4
            } else {
                self.rng.u32(2..=3)
            };
            self.domain.types.push(format!("t{ty}"));
            self.members.push((objects..objects + count).collect());
            objects += count;
        }
        let Features {
            numbers,
            object_values,
            derived_facts,
            ..
        } = self.features;
        let object = SymbolKind::Object(self.any_type());
        let kinds = [
            (SymbolKind::Fact, 5, 2),
            (SymbolKind::Number, 3 * u32::from(numbers), 1),
        ];
        let more = [
            (object, 2 * u32::from(object_values), 1),
            (SymbolKind::Derived, 3 * u32::from(derived_facts), 2),
        ];
        for (kind, most, arity) in kinds.into_iter().chain(more) {
            for _ in 0..self.rng.u32(most.div_ceil(2)..=most) {
                let id = self.domain.symbols.len() as SymbolId;
                let params: Vec<_> = (0..self.rng.u32(..=arity))
                    .map(|_| self.any_type())
                    .collect();
                if kind == SymbolKind::Fact && !params.is_empty() && self.chance(50) {
                    self.tokens.push(id);
                }
                let is_real = kind == SymbolKind::Number && self.wants_fraction(70);
                let kind = if is_real { SymbolKind::Real } else { kind };
                self.domain
                    .symbols
                    .push(Symbol::new(format!("s{id}"), params, kind));
            }
        }
    }

    fn define(&mut self) {
        for symbol in 0..self.domain.symbols.len() as SymbolId {
            if self.domain.symbol(symbol).kind == SymbolKind::Derived {
                (self.readable, self.own_rule) = (symbol, Some(symbol));
                self.domain
                    .symbol(symbol)
                    .params
                    .clone()
                    .into_iter()
                    .for_each(|ty| _ = self.bind(Extent::Objects(ty)));
                let body = Condition::Or(vec![self.conjunction(1, 2), self.quantified(false, 2)]);
                self.domain
                    .rules
                    .push(Rule::new(symbol, std::mem::take(&mut self.scope), body));
            }
        }
        (self.readable, self.own_rule) = (self.domain.symbols.len() as SymbolId, None);
        for index in 0..self.rng.u32(3..=5) {
            let operator = self.operator(format!("op{index}"));
            self.domain.operators.push(operator);
        }
        for index in 0..self.rng.u32(1..=2) * u32::from(self.features.constraints) {
            self.bind_some(0);
            let is_intricate = self.features.intricate_constraints;
            let body = match is_intricate {
                true if self.chance(50) => {
                    Condition::And(vec![self.quantified(false, 2), self.condition(2)])
                }
                true => Condition::Or(vec![self.conjunction(2, 2), self.conjunction(2, 2)]),
                false => Condition::And((0..3).map(|_| self.condition(1)).collect()),
            };
            let params = std::mem::take(&mut self.scope);
            self.domain
                .constraints
                .push(Constraint::new(format!("never{index}"), params, body));
        }
    }

    fn bind(&mut self, extent: Extent) -> Term {
        self.scope
            .push(Variable::new(format!("v{}", self.scope.len()), extent));
        Term::Variable(self.scope.len() as u32 - 1)
    }

    fn bind_some(&mut self, least: u32) {
        for _ in 0..self.rng.u32(least..=2) {
            let ty = self.any_type();
            self.bind(Extent::Objects(ty));
        }
    }

    /// Makes something inside a new quantifier, and gives that quantifier's variables too.
    fn scoped<T>(&mut self, make: impl FnOnce(&mut Self) -> T) -> (Vec<Variable>, T) {
        let depth = self.scope.len();
        self.bind_some(1);
        let made = make(self);
        (self.scope.split_off(depth), made)
    }

    fn operator(&mut self, name: String) -> Operator {
        let (mut pre, mut effects) = (Vec::new(), Vec::new());
        if !self.tokens.is_empty() && self.chance(60) {
            let symbol = pick(&mut self.rng, &self.tokens);
            let params = self.domain.symbol(symbol).params.clone();
            let from = Atom {
                symbol,
                args: params
                    .iter()
                    .map(|&ty| self.bind(Extent::Objects(ty)))
                    .collect(),
            };
            let mut to = from.clone();
            to.args[params.len() - 1] = self.bind(Extent::Objects(params[params.len() - 1]));
            pre.push(Condition::Fact(from.clone()));
            effects.extend([Effect::Delete(from), Effect::Add(to)]);
        } else {
            self.bind_some(0);
        }
        if self.features.numbers && self.scope.len() < 3 && self.chance(25) {
            let first = self.rng.i64(-1..=1);
            self.bind(Extent::Integers { first, count: 2 });
        }
        pre.extend((0..self.rng.u32(..=2)).map(|_| self.condition(2)));
        for _ in 0..self.rng.u32(u32::from(effects.is_empty())..=2) {
            effects.push(self.effect(2));
        }
        let cost = match self.rng.u32(..10) {
            kind if kind < 3 && self.features.faults => self.number(1),
            5..=7 if self.features.endless => Number::Constant(0),
            0 | 1 if self.features.numbers => Number::Abs(Box::new(self.number(1))),
            2..=4 => Number::Constant(self.rng.i64(0..5)),
            _ => Number::Constant(1),
        };
        let cost = self.whole(cost);
        Operator::new(
            name,
            std::mem::take(&mut self.scope),
            Condition::And(pre),
            effects,
            cost,
        )
    }

    fn start(&mut self, instance: &Instance) -> Vec<(GroundAtom, Value)> {
        let mut init = Vec::new();
        let same_token = |a: &GroundAtom, b: &GroundAtom| {
            a.symbol == b.symbol
                && self.tokens.contains(&a.symbol)
                && a.args[..a.args.len() - 1] == b.args[..a.args.len() - 1]
        };
        for places in stated_atoms(instance).chunk_by(same_token) {
            let atom = places[self.rng.usize(..places.len())].clone();
            let value = if places.len() > 1 {
                Value::Truth(true)
            } else {
                random_value(&mut self.rng, instance, &atom)
            };
            let odds = if self.features.pddl { 4 } else { 25 };
            if value != Value::Truth(false) && !(self.features.faults && self.rng.u32(..odds) == 0)
            {
                init.push((atom, value));
            }
        }
        init
    }

    /// Mostly what a random walk changed, and sometimes more.
    fn goal(&mut self, instance: &Instance) -> Condition {
        let (interpreter, steps) = (Interpreter::new(instance), all_steps(instance));
        let start = interpreter.start();
        let mut end = start.clone();
        for _ in 0..60 {
            if let Ok((next, _)) = interpreter.apply(&end, &steps[self.rng.usize(..steps.len())]) {
                end = next;
            }
        }
        let mut changed = stated_atoms(instance);
        changed.retain(|atom| start.get(atom) != end.get(atom));
        self.rng.shuffle(&mut changed);
        changed.truncate(4);
        let reached =
            |atom: &GroundAtom| literal(atom, end.get(atom).unwrap_or(Value::Truth(false)));
        let mut parts: Vec<_> = changed.iter().map(reached).collect();
        if parts.is_empty() || self.chance(40) {
            parts.push(self.condition(2));
        }
        Condition::And(parts)
    }
}
