//! Small random problems with every timed construct.

use std::sync::Arc;

use fastrand::Rng;

use crate::model::*;

/// The symbols: some facts, `on(Thing)`, what `uses` takes, a counter, a place, and a derived fact.
const FACTS: u32 = 3;
pub(super) const ON: u32 = 3;
const FREE: u32 = 4;
const POWER: u32 = 5;
const COUNT: u32 = 6;
const PLACE: u32 = 7;
const DERIVED: u32 = 8;
/// Only events write it.
const OPEN: u32 = 9;

/// Which constructs a problem may have.
#[derive(Clone, Copy, Debug)]
pub(super) struct Mix {
    pub exact_moments: bool,
    pub events: bool,
    pub deadlines: bool,
    /// Conditions read what `uses` takes.
    pub reads_uses: bool,
    pub is_pddl: bool,
}

impl Mix {
    pub fn of(seed: u64) -> Self {
        let bit = |place: u32| seed >> place & 1 == 1;
        Self {
            exact_moments: bit(0),
            events: bit(1),
            deadlines: seed.is_multiple_of(3),
            reads_uses: seed.is_multiple_of(5),
            is_pddl: false,
        }
    }
}

struct Numbered;

impl Host for Numbered {
    fn object_name(&self, object: ObjectId) -> String {
        object.to_string()
    }

    fn call(&self, _: u32, _: &[u32]) -> i64 {
        unreachable!("it has no blocks")
    }
}

struct Maker {
    rng: Rng,
    mix: Mix,
    /// The operator in hand has a thing, or else an integer, as its parameter.
    has_thing: bool,
    has_integer: bool,
    may_read_uses: bool,
}

fn bare(symbol: u32) -> Atom {
    Atom {
        symbol,
        args: Vec::new(),
    }
}

fn state(symbol: u32) -> Number {
    Number::State(bare(symbol))
}

fn compare(left: Number, comparison: Comparison, right: i64) -> Condition {
    Condition::Compare(comparison, left.into(), Number::Constant(right).into())
}

pub(super) fn ground(symbol: u32, args: &[u32]) -> GroundAtom {
    GroundAtom {
        symbol,
        args: args.into(),
    }
}

impl Maker {
    fn one_in(&mut self, count: u32) -> bool {
        self.rng.u32(..count) == 0
    }

    fn thing(&mut self) -> Term {
        if self.has_thing && !self.one_in(4) {
            Term::Variable(0)
        } else {
            Term::Object(self.rng.u32(..2))
        }
    }

    fn fact(&mut self) -> Atom {
        match self.rng.u32(..=FACTS + 1) {
            symbol @ ..FACTS => bare(symbol),
            _ => Atom {
                symbol: ON,
                args: vec![self.thing()],
            },
        }
    }

    fn test(&mut self, may_derive: bool) -> Condition {
        let comparison = [
            Comparison::AtLeast,
            Comparison::AtMost,
            Comparison::Equal,
            Comparison::Greater,
        ][self.rng.usize(..4)];
        let test = match self.rng.u32(..20) {
            0..=2 => compare(state(COUNT), comparison, self.rng.i64(0..3)),
            3 | 4 => Condition::Is(bare(PLACE), self.thing()),
            5 if may_derive => Condition::Fact(bare(DERIVED)),
            6 => Condition::Or(vec![self.test(may_derive), self.test(may_derive)]),
            7 => {
                let slot = u32::from(self.has_thing || self.has_integer);
                let is_on = Condition::Fact(Atom {
                    symbol: ON,
                    args: vec![Term::Variable(slot)],
                });
                let count = Number::Sum(
                    vec![Variable::new("x", Extent::Objects(0))],
                    is_on.into(),
                    Number::Constant(1).into(),
                );
                compare(
                    Number::binary(Arithmetic::Add, count, state(COUNT)),
                    comparison,
                    self.rng.i64(1..4),
                )
            }
            8 | 9 if self.may_read_uses => match self.rng.bool() {
                true => Condition::Fact(bare(FREE)),
                false => compare(state(POWER), comparison, 1),
            },
            10..=12 if self.mix.events => Condition::Fact(bare(OPEN)),
            _ => Condition::Fact(self.fact()),
        };
        if self.one_in(3) { !test } else { test }
    }

    fn condition(&mut self, most: usize) -> Condition {
        Condition::And(
            (0..self.rng.usize(..=most))
                .map(|_| self.test(true))
                .collect(),
        )
    }

    fn effects(&mut self, count: std::ops::RangeInclusive<usize>) -> Vec<Effect> {
        let (mut effects, mut kinds) = (Vec::new(), Vec::new());
        for _ in 0..self.rng.usize(count) {
            let kind = self.rng.u32(..9).min(2);
            let amount = if self.has_integer {
                Number::Variable { slot: 0, first: 1 }
            } else {
                Number::Constant(1)
            };
            let effect = match kind {
                0 | 1 if kinds.contains(&kind) => continue,
                0 => Effect::Update(
                    bare(COUNT),
                    [
                        Update::Increase,
                        Update::Increase,
                        Update::Decrease,
                        Update::Set,
                    ][self.rng.usize(..4)],
                    amount,
                ),
                1 => Effect::Assign(bare(PLACE), self.thing()),
                _ if self.one_in(3) => Effect::Delete(self.fact()),
                _ => Effect::Add(self.fact()),
            };
            kinds.push(kind);
            effects.push(if self.one_in(8) {
                Effect::If(self.test(true), vec![effect], Vec::new())
            } else {
                effect
            });
        }
        effects
    }

    fn operator(&mut self, index: usize) -> Operator {
        (self.has_thing, self.has_integer) =
            [(true, false), (false, true), (false, false)][self.rng.usize(..7).min(2)];
        let things = self.has_thing.then_some(Extent::Objects(0));
        let extent = things.or(self
            .has_integer
            .then_some(Extent::Integers { first: 1, count: 2 }));
        let unit = if self.mix.is_pddl {
            [1000, 1000, 1500][self.rng.usize(..3)]
        } else {
            1
        };
        let duration = match self.rng.i64(0..12) {
            0 => Number::binary(
                Arithmetic::Multiply,
                Number::Abs(state(COUNT).into()),
                Number::Constant(unit),
            ),
            1 if !self.mix.is_pddl => Number::Constant(0),
            length => Number::Constant(unit * (1 + length % 3)),
        };
        let mut timing = Timing::lasting(duration);
        let uses = if self.mix.is_pddl {
            9
        } else {
            self.rng.u32(..6)
        };
        timing.uses = match uses {
            0 => Snap::new(
                Condition::Fact(bare(FREE)),
                vec![Effect::Delete(bare(FREE))],
            ),
            1 | 2 => Snap::new(
                compare(state(POWER), Comparison::AtLeast, uses.into()),
                vec![Effect::Update(
                    bare(POWER),
                    Update::Decrease,
                    Number::Constant(uses.into()),
                )],
            ),
            _ => Snap::default(),
        };
        self.may_read_uses = self.mix.reads_uses && timing.uses.is_empty();
        let is_exact = self.mix.exact_moments && !self.one_in(3);
        if is_exact {
            timing.at_start = Snap::new(self.condition(1), self.effects(0..=2));
            timing.during = self.condition(1);
            timing.at_end = Snap::new(
                if self.one_in(3) {
                    self.condition(1)
                } else {
                    Condition::TRUE
                },
                self.effects(1..=2),
            );
            if self.one_in(3) {
                let lent = self.fact();
                timing.at_start.effects.push(Effect::Add(lent.clone()));
                timing.at_end.effects.push(Effect::Delete(lent));
            }
        }
        let is_plain = !is_exact || !self.mix.is_pddl && self.one_in(4);
        let (pre, effects) = if is_plain {
            (self.condition(2), self.effects(1..=3))
        } else {
            (Condition::TRUE, Vec::new())
        };
        let cost = if self.one_in(4) {
            Number::Abs(state(COUNT).into())
        } else {
            Number::Constant(1)
        };
        let params = Vec::from_iter(extent.map(|extent| Variable::new("p", extent)));
        let mut operator = Operator::new(format!("op{index}"), params, pre, effects, cost);
        operator.is_cost_written = self.one_in(5);
        (self.has_thing, self.has_integer, self.may_read_uses) = (false, false, false);
        if self.mix.is_pddl && !is_exact {
            operator
        } else {
            operator.timed(timing)
        }
    }
}

pub(super) fn problem(seed: u64, mix: Mix) -> Instance {
    let mut maker = Maker {
        rng: Rng::with_seed(seed),
        mix,
        has_thing: false,
        has_integer: false,
        may_read_uses: false,
    };
    let mut domain = Domain::new("random");
    domain.semantics = if mix.is_pddl {
        Semantics::Pddl
    } else {
        Semantics::Strict
    };
    domain.types.push("Thing".to_owned());
    for (name, kind) in [
        ("a", SymbolKind::Fact),
        ("b", SymbolKind::Fact),
        ("c", SymbolKind::Fact),
        ("on", SymbolKind::Fact),
        ("free", SymbolKind::Fact),
        ("power", SymbolKind::Number),
        ("count", SymbolKind::Number),
        ("place", SymbolKind::Object(0)),
        ("derived", SymbolKind::Derived),
        ("open", SymbolKind::Fact),
    ] {
        domain.symbols.push(Symbol::new(
            name,
            if name == "on" { vec![0] } else { Vec::new() },
            kind,
        ));
    }
    domain.rules.push(Rule::new(
        DERIVED,
        Vec::new(),
        Condition::Or(vec![maker.test(false), maker.test(false)]),
    ));
    domain.operators = (0..maker.rng.usize(3..=4))
        .map(|index| maker.operator(index))
        .collect();
    let outside = [
        compare(state(COUNT), Comparison::Less, 0),
        compare(state(COUNT), Comparison::Greater, 3),
    ];
    domain.constraints.push(Constraint::new(
        "outside",
        Vec::new(),
        Condition::Or(outside.into()),
    ));
    if maker.one_in(2) && !mix.is_pddl {
        maker.may_read_uses = mix.reads_uses;
        let body = Condition::And(vec![maker.test(true), maker.test(true)]);
        domain
            .constraints
            .push(Constraint::new("clash", Vec::new(), body));
        maker.may_read_uses = false;
    }
    let mut init = vec![
        (ground(FREE, &[]), Value::Truth(true)),
        (ground(POWER, &[]), Value::Number(maker.rng.i64(2..4))),
        (ground(COUNT, &[]), Value::Number(maker.rng.i64(0..2))),
        (ground(PLACE, &[]), Value::Object(0)),
    ];
    let facts = (0..FACTS).chain([OPEN]).map(|symbol| ground(symbol, &[]));
    init.extend(
        facts
            .filter(|_| maker.one_in(4))
            .map(|fact| (fact, Value::Truth(true))),
    );

    // A goal that some effect serves is more often within reach.
    let mut made = Vec::new();
    for effect in domain.operators.iter().flat_map(Operator::all_effects) {
        if let Effect::Add(atom) = effect {
            let args = atom.args.iter().map(|_| Term::Object(maker.rng.u32(..2)));
            made.push(Condition::Fact(Atom {
                symbol: atom.symbol,
                args: args.collect(),
            }));
        }
    }
    maker.rng.shuffle(&mut made);
    made.truncate(maker.rng.usize(2..=4));
    if maker.one_in(3) {
        made.push(maker.test(true));
    }
    let goal = Condition::And(made.clone());
    let mut instance = Instance::new(
        "random",
        Arc::new(domain),
        vec![vec![0, 1]],
        init,
        goal,
        Arc::new(Numbered),
    );
    let mut time = maker.rng.u64(..3);
    for turn in 0..if mix.events { maker.rng.u32(1..4) } else { 0 } {
        let mut writes = vec![(ground(OPEN, &[]), Value::Truth(turn % 2 == 0))];
        match maker.rng.u32(..8) {
            0 => writes.push((ground(COUNT, &[]), Value::Number(maker.rng.i64(0..3)))),
            1 => writes.push((
                ground(maker.rng.u32(..FACTS), &[]),
                Value::Truth(maker.rng.bool()),
            )),
            _ => {}
        }
        instance.events.push(Event::new(
            time * if mix.is_pddl { 1000 } else { 1 },
            writes,
        ));
        time += maker.rng.u64(1..4);
    }
    for part in made.into_iter().filter(|_| mix.deadlines).take(2) {
        instance
            .deadlines
            .push(Deadline::new(part, maker.rng.u64(1..7)));
    }
    if seed.is_multiple_of(7) {
        instance.wishes.push(Wish::new(
            maker.test(true),
            Value::Number(maker.rng.i64(1..5)),
        ));
    }
    instance
}
