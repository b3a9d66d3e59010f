//! Puts a random problem on a map, over which one actor moves.

use std::sync::Arc;

use fastrand::Rng;

use crate::model::{
    Args, Atom, Comparison, Condition, Constraint, Costs, Effect, Extent, GroundAtom, Host,
    Instance, Number, ObjectId, Operator, Real, RustCall, Symbol, SymbolKind, Term, Update, Value,
    Variable,
};

/// The blocks that the map adds to those of the problem.
const NEIGHBOURS: u32 = 100;
const LENGTH: u32 = 101;

struct Map {
    inner: Arc<dyn Host>,
    first: ObjectId,
    roads: Vec<Vec<ObjectId>>,
    has_real_costs: bool,
}

impl Host for Map {
    fn object_name(&self, object: ObjectId) -> String {
        self.inner.object_name(object)
    }

    fn call(&self, block: u32, args: &[u32]) -> i64 {
        match (block, args) {
            (NEIGHBOURS, &[from, to]) => self.roads[(from - self.first) as usize]
                .contains(&to)
                .into(),
            (LENGTH, &[from, to]) => match (from * 5 + to * 3) % 4 {
                length if self.has_real_costs => Real::new(f64::from(length) / 2.0).unwrap().word(),
                length => length.into(),
            },
            _ => self.inner.call(block, args),
        }
    }

    fn candidates(&self, _: u32, args: &[u32], found: &mut Vec<u32>) {
        found.extend(&self.roads[(args[0] - self.first) as usize]);
    }
}

fn atom(symbol: u32, slots: &[u32]) -> Atom {
    let args = slots.iter().map(|&slot| Term::Variable(slot)).collect();
    Atom { symbol, args }
}

/// The same problem with this many places. Its steps, goal and constraints come to depend on them.
pub fn on_a_map(seed: u64, mut instance: Instance, places: u32) -> Instance {
    let (mut rng, mut domain) = (Rng::with_seed(seed ^ 0xA71A5), (*instance.domain).clone());
    let first = instance
        .members
        .iter()
        .flatten()
        .max()
        .map_or(0, |last| last + 1);
    let (ty, objects) = (domain.types.len() as u32, first..first + places);
    domain.types.push("Place".into());
    instance.members.push(objects.clone().collect());
    let is_fact = rng.bool() || domain.follows_pddl();
    let mut declare = |name: &str, params: usize, kind| {
        domain
            .symbols
            .push(Symbol::new(name, vec![ty; params], kind));
        domain.symbols.len() as u32 - 1
    };
    let at = match is_fact {
        true => declare("at", 1, SymbolKind::Fact),
        false => declare("at", 0, SymbolKind::Object(ty)),
    };
    let [marked, item] = ["marked", "item"].map(|name| declare(name, 1, SymbolKind::Fact));
    let (road, held) = (
        declare("road", 2, SymbolKind::Fact),
        declare("held", 0, SymbolKind::Number),
    );
    let is_at = |place: Term| match is_fact {
        true => Condition::Fact(Atom {
            symbol: at,
            args: vec![place],
        }),
        false => Condition::Is(atom(at, &[]), place),
    };
    let variable = |name: &str| Variable::new(name, Extent::Objects(ty));
    let here = |symbol, depth: usize, rest: &[u32]| {
        let slots = [&[depth as u32], rest].concat();
        let parts = vec![
            is_at(Term::Variable(depth as u32)),
            Condition::Fact(atom(symbol, &slots)),
        ];
        Condition::Any(vec![variable("the_at")], Condition::And(parts).into())
    };
    let has_real_costs = domain.costs == Costs::Real;
    let cost = |cost: i64| match has_real_costs {
        true => Number::Real(cost.into()),
        false => Number::Constant(cost),
    };
    let holds = |least| {
        Condition::Compare(
            Comparison::AtLeast,
            Number::State(atom(held, &[])).into(),
            Number::Constant(least).into(),
        )
    };

    for operator in &mut domain.operators {
        if rng.bool() {
            let pre = std::mem::replace(&mut operator.pre, Condition::TRUE);
            operator.pre = Condition::And(vec![here(marked, operator.params.len(), &[]), pre]);
        }
    }
    let mut effects = match is_fact {
        true => vec![Effect::Delete(atom(at, &[0])), Effect::Add(atom(at, &[1]))],
        false => vec![Effect::Assign(atom(at, &[]), Term::Variable(1))],
    };
    let (mut neighbours, mut length) = (
        RustCall::new(NEIGHBOURS, vec![0, 1], "near"),
        RustCall::new(LENGTH, vec![0, 1], "length"),
    );
    (neighbours.gives_candidates, length.gives_real) = (true, has_real_costs);
    let mut pre = match rng.u32(..3) {
        0 => vec![Condition::Rust(neighbours)],
        1 => vec![Condition::Fact(atom(road, &[0, 1]))],
        _ => vec![here(road, 2, &[1])],
    };
    pre.push(is_at(Term::Variable(0)));
    match rng.u32(..6) {
        0 => pre.push(Condition::Or(vec![
            !Condition::Fact(atom(item, &[1])),
            holds(0),
        ])),
        1 => effects.push(Effect::Delete(atom(item, &[0]))),
        _ => {}
    }
    let walk = Operator::new(
        "walk",
        vec![variable("from"), variable("to")],
        Condition::And(pre),
        effects,
        Number::Rust(length),
    );
    let pre = Condition::And(vec![
        is_at(Term::Variable(0)),
        Condition::Fact(atom(item, &[0])),
    ]);
    let effects = vec![
        Effect::Delete(atom(item, &[0])),
        Effect::Update(atom(held, &[]), Update::Increase, Number::Constant(1)),
    ];
    let collect = Operator::new(
        "collect",
        vec![variable("place")],
        pre,
        effects,
        cost(rng.i64(0..3)),
    );
    domain.operators.extend([walk, collect]);

    let somewhere = |rng: &mut Rng| rng.u32(objects.clone());
    if !domain.follows_pddl() && rng.u32(..5) == 0 {
        let body = Condition::And(vec![is_at(Term::Object(somewhere(&mut rng))), holds(1)]);
        domain
            .constraints
            .push(Constraint::new("searched", vec![], body));
    }
    let mut goal = vec![instance.goal.clone(), holds(rng.i64(0..3))];
    goal.extend((rng.u32(..3) == 0).then(|| is_at(Term::Object(somewhere(&mut rng)))));
    instance.goal = Condition::And(goal);

    let mut state = |symbol, args: &[u32], value| {
        instance.init.push((
            GroundAtom {
                symbol,
                args: Args::from_slice(args),
            },
            value,
        ));
    };
    match is_fact {
        true => state(at, &[first], Value::Truth(true)),
        false => state(at, &[], Value::Object(first)),
    }
    state(held, &[], Value::Number(0));
    for symbol in [marked, marked, item, item] {
        state(symbol, &[somewhere(&mut rng)], Value::Truth(true));
    }
    let mut roads = Vec::new();
    for from in objects.clone() {
        let mut ends = vec![first + (from - first + 1) % places, somewhere(&mut rng)];
        ends.extend(rng.bool().then(|| somewhere(&mut rng)));
        ends.sort_unstable();
        ends.dedup();
        ends.iter()
            .for_each(|&to| state(road, &[from, to], Value::Truth(true)));
        roads.push(ends);
    }
    instance.domain = domain.into();
    let inner = Arc::clone(&instance.host);
    instance.host = Arc::new(Map {
        inner,
        first,
        roads,
        has_real_costs,
    });
    instance
}
