//! What is worked out once for a domain: how its symbols change, and which one is the actor's place.

use super::Memory;
use super::census::Survey;
use super::resources::{Leeway, leeways};
use crate::model::{
    Atom, Condition, Domain, Effect, Operator, Slot, SymbolId, SymbolKind, Term, TypeId,
};
use crate::support::Spares;

/// A mover is looked for among at most this many pairs of a symbol and an operator. A larger domain
/// is most likely ground already, and has none.
const MOST_PAIRS: usize = 1 << 16;

/// What depends on the domain alone.
pub(crate) struct Outline {
    pub(super) symbols: Vec<Usage>,
    /// The symbols, with those of fewest parameters first.
    pub(super) by_arity: Vec<SymbolId>,
    pub(super) mover: Option<Mover>,
    pub(super) schemas: Vec<Schema>,
    /// Whether each `never` depends on the actor's place.
    pub(super) local_constraints: Vec<bool>,
    pub(super) survey: Survey,
    pub(super) leeways: Vec<Leeway>,
    pub(super) spares: Spares<Memory>,
}

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Usage {
    pub is_fact: bool,
    pub is_derived: bool,
    /// Some step adds it or, if it holds a value, writes it.
    pub is_added: bool,
    pub is_deleted: bool,
    /// It is the mover, or is derived from it.
    pub is_local: bool,
}

/// The state that says where an actor is, as `at: Place` or as `at(Place)`. Any other parameter
/// names the actor.
#[derive(Clone, Copy, Debug)]
pub(super) struct Mover {
    pub symbol: SymbolId,
    pub places: TypeId,
    /// The argument that is the place, if it is a fact.
    pub argument: Option<usize>,
}

/// When an operator is ground.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Group {
    /// At the start, since the actor's place is nothing to it.
    Anywhere,
    /// For each place that comes into view.
    Local,
    /// For each place that is left. It only moves the actor, and does so in any state.
    Road,
}

/// An operator, arranged for grounding.
pub(super) struct Schema {
    pub group: Group,
    /// It moves the actor, and changes nothing else.
    pub only_moves: bool,
    /// The parameter that must be the actor's place, and the one of `tests` that says so.
    pub here: Option<(Slot, usize)>,
    /// If it is a road with just one other parameter, which it leads to: that one.
    pub destination: Option<Slot>,
    /// Its `tests` say only that the actor is at one parameter, and that another is elsewhere.
    pub goes_anywhere: bool,
    /// A fact that no step adds, and that it needs of the actor's place.
    pub marker: Option<SymbolId>,
    /// The parts of the precondition that call no block, each with the truth that it must have.
    pub tests: Vec<(Condition, bool)>,
    pub block_tests: Vec<(Condition, bool)>,
    /// The parts that list a parameter's candidates.
    pub listings: Vec<(Condition, bool)>,
    /// Something else in it calls a block.
    pub has_block: bool,
}

impl Outline {
    /// `None` for a domain that has recursive derived facts, or more than plain steps.
    pub fn new(domain: &Domain) -> Option<Self> {
        if !domain.is_classical() || has_recursion(domain) {
            return None;
        }
        let usage = |symbol: &crate::model::Symbol| Usage {
            is_fact: symbol.kind == SymbolKind::Fact,
            is_derived: symbol.kind == SymbolKind::Derived,
            ..Usage::default()
        };
        let mut symbols: Vec<_> = domain.symbols.iter().map(usage).collect();
        for operator in &domain.operators {
            for_each_write(&operator.effects, &mut |atom, effect| {
                let usage = &mut symbols[atom.symbol as usize];
                match effect {
                    Effect::Delete(_) => usage.is_deleted = true,
                    _ => usage.is_added = true,
                }
            });
        }
        let mover = Mover::find(domain);
        let mut is_local = vec![false; symbols.len()];
        let mut others_change = domain.written_symbols();
        if let Some(mover) = mover {
            is_local[mover.symbol as usize] = true;
            others_change[mover.symbol as usize] = false;
        }
        let readers = domain.readers();
        let (is_local, others_change) = (readers.spread(is_local), readers.spread(others_change));
        for (usage, &is_local) in symbols.iter_mut().zip(&is_local) {
            usage.is_local = is_local;
        }
        let mut by_arity: Vec<_> = (0..symbols.len() as SymbolId).collect();
        by_arity.sort_by_key(|&symbol| domain.symbol(symbol).params.len());
        let calls_block = symbols_with_blocks(domain);
        let schema = |op| {
            Schema::new(
                op,
                mover,
                &symbols,
                [&is_local, &others_change, &calls_block],
            )
        };
        Some(Self {
            schemas: domain.operators.iter().map(schema).collect(),
            local_constraints: (domain.constraints.iter())
                .map(|constraint| !constraint.body.avoids(&is_local))
                .collect(),
            survey: Survey::of(domain),
            leeways: leeways(domain),
            symbols,
            by_arity,
            mover,
            spares: Spares::default(),
        })
    }

    /// Likewise, and `None` too unless some operator only moves an actor.
    pub fn with_moves(domain: &Domain) -> Option<Self> {
        Mover::find(domain)?;
        Self::new(domain).filter(|it| it.schemas.iter().any(|schema| schema.only_moves))
    }

    /// Whether some operator's parameter takes its candidates from Rust.
    pub fn has_candidates(&self) -> bool {
        (self.schemas.iter()).any(|schema| !schema.listings.is_empty())
    }
}

impl std::fmt::Debug for Outline {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        (f.debug_struct("Outline").field("mover", &self.mover)).finish_non_exhaustive()
    }
}

impl Schema {
    fn new(
        operator: &Operator,
        mover: Option<Mover>,
        symbols: &[Usage],
        [is_local, others_change, calls_block]: [&[bool]; 3],
    ) -> Self {
        let mut parts = Vec::new();
        operator.pre.conjuncts(true, &mut parts);
        let (mut tests, mut block_tests, mut listings) = (Vec::new(), Vec::new(), Vec::new());
        for (part, truth) in parts {
            let list = match part {
                Condition::Rust(call) if call.gives_candidates && truth => &mut listings,
                _ if part.has_block() || !part.avoids(calls_block) => &mut block_tests,
                _ => &mut tests,
            };
            list.push((part.clone(), truth));
        }
        let here = tests.iter().enumerate().find_map(|(at, (part, truth))| {
            match mover?.place_in(part).filter(|_| *truth)? {
                Term::Variable(slot) => Some((slot, at)),
                Term::Object(_) => None,
            }
        });
        let reads = |symbols: &[bool]| {
            let mut found = false;
            for_each_read(operator, &mut |symbol| found |= symbols[symbol as usize]);
            found
        };
        let (mut moves, mut only_moves) = (false, true);
        for_each_write(&operator.effects, &mut |atom, _| {
            moves |= is_local[atom.symbol as usize];
            only_moves &= is_local[atom.symbol as usize];
        });
        let group = match (moves, only_moves && !reads(others_change)) {
            (true, true) => Group::Road,
            (false, _) if !reads(is_local) => Group::Anywhere,
            _ => Group::Local,
        };
        let (place, depth) = (here.map(|(slot, _)| slot), operator.params.len() as Slot);
        let marker = tests
            .iter()
            .filter(|(_, truth)| *truth)
            .find_map(|(part, _)| {
                let atom = mover?.fact_about_place(part, place, depth)?;
                let usage = symbols[atom.symbol as usize];
                (usage.is_fact && !usage.is_added).then_some(atom.symbol)
            });
        let is_plain_road = group == Group::Road && depth == 2;
        let ends = mover.zip(place).filter(|_| is_plain_road);
        Self {
            group,
            marker,
            goes_anywhere: tests.iter().enumerate().all(|(at, test)| match test {
                (Condition::Same(Term::Variable(one), Term::Variable(other)), false) => {
                    one != other
                }
                _ => here.is_some_and(|here| here.1 == at),
            }),
            destination: ends
                .filter(|&(it, from)| it.leads(operator, from, 1 - from))
                .map(|(_, from)| 1 - from),
            only_moves: moves && only_moves,
            here,
            has_block: !block_tests.is_empty()
                || operator.cost.has_block()
                || operator.effects.iter().any(Effect::has_block)
                || reads(calls_block),
            tests,
            block_tests,
            listings,
        }
    }
}

impl Mover {
    /// Of the states that steps only ever move, the one that most operators read.
    fn find(domain: &Domain) -> Option<Self> {
        if domain.symbols.len() * domain.operators.len() > MOST_PAIRS {
            return None;
        }
        let readers = |symbol| {
            let reads = |operator: &&Operator| {
                let mut found = false;
                for_each_read(operator, &mut |read| found |= read == symbol);
                found
            };
            domain.operators.iter().filter(reads).count()
        };
        let movers = (0..domain.symbols.len() as SymbolId).filter_map(|it| Self::of(domain, it));
        movers.min_by_key(|mover| {
            let arity = domain.symbol(mover.symbol).params.len();
            let actors = arity - usize::from(mover.argument.is_some());
            (actors, std::cmp::Reverse(readers(mover.symbol)))
        })
    }

    fn of(domain: &Domain, symbol: SymbolId) -> Option<Self> {
        let (declared, mut found) = (domain.symbol(symbol), None);
        for operator in &domain.operators {
            let is_own = |atom: &Atom| atom.symbol == symbol;
            let mut writes = 0;
            for_each_write(&operator.effects, &mut |atom, _| {
                writes += usize::from(is_own(atom));
            });
            let plain = (operator.effects.iter()).filter(|it| target(it).is_some_and(is_own));
            let plain: Vec<_> = plain.collect();
            let (places, argument) = match (&plain[..], declared.kind) {
                _ if plain.len() != writes => return None,
                ([], _) => continue,
                ([Effect::Assign(..)], SymbolKind::Object(places)) => (places, None),
                (
                    [Effect::Add(to), Effect::Delete(from)]
                    | [Effect::Delete(from), Effect::Add(to)],
                    _,
                ) => {
                    let mut differing =
                        (0..to.args.len()).filter(|&at| to.args[at] != from.args[at]);
                    let at = differing.next().filter(|_| differing.next().is_none())?;
                    (declared.params[at], Some(at))
                }
                _ => return None,
            };
            if *found.get_or_insert((places, argument)) != (places, argument) {
                return None;
            }
        }
        found.map(|(places, argument)| Self {
            symbol,
            places,
            argument,
        })
    }

    /// The fact with one argument that a condition states of the actor's place: of the parameter
    /// `place`, or as `tree(at)` with `depth` variables in scope.
    fn fact_about_place(
        self,
        condition: &Condition,
        place: Option<Slot>,
        depth: Slot,
    ) -> Option<&Atom> {
        match condition {
            Condition::Fact(atom) if atom.args == [Term::Variable(place?)] => Some(atom),
            Condition::Any(variables, body)
                if let ([_], Condition::And(parts)) = (&variables[..], &**body) =>
            {
                let is_here = self.place_in(parts.first()?)? == Term::Variable(depth);
                is_here.then(|| self.fact_about_place(parts.get(1)?, Some(depth), depth + 1))?
            }
            _ => None,
        }
    }

    /// Whether all that an operator does is to take the actor from one parameter to another.
    fn leads(self, operator: &Operator, from: Slot, to: Slot) -> bool {
        operator
            .effects
            .iter()
            .all(|effect| match (effect, self.argument) {
                (&Effect::Assign(_, value), None) => value == Term::Variable(to),
                (Effect::Add(atom), Some(at)) => atom.args[at] == Term::Variable(to),
                (Effect::Delete(atom), Some(at)) => atom.args[at] == Term::Variable(from),
                _ => false,
            })
    }

    /// The place at which a condition says that the actor is.
    #[inline]
    pub fn place_in(self, condition: &Condition) -> Option<Term> {
        match (condition, self.argument) {
            (&Condition::Is(ref atom, place), None) if atom.symbol == self.symbol => Some(place),
            (Condition::Fact(atom), Some(at)) if atom.symbol == self.symbol => Some(atom.args[at]),
            _ => None,
        }
    }
}

fn target(effect: &Effect) -> Option<&Atom> {
    match effect {
        Effect::Add(atom)
        | Effect::Delete(atom)
        | Effect::Assign(atom, _)
        | Effect::Update(atom, ..) => Some(atom),
        Effect::If(..) | Effect::For(..) => None,
    }
}

fn for_each_write(effects: &[Effect], visit: &mut dyn FnMut(&Atom, &Effect)) {
    for effect in effects {
        match effect {
            Effect::If(_, then, otherwise) => {
                for_each_write(then, visit);
                for_each_write(otherwise, visit);
            }
            Effect::For(_, body) => for_each_write(body, visit),
            _ => target(effect).into_iter().for_each(|it| visit(it, effect)),
        }
    }
}

fn for_each_read(operator: &Operator, visit: &mut dyn FnMut(SymbolId)) {
    let visit = &mut |symbol, _| visit(symbol);
    operator.pre.for_each_read(visit);
    operator.cost.for_each_read(visit);
    (operator.effects.iter()).for_each(|effect| effect.for_each_read(visit));
}

/// Whether working out each derived fact may call a block.
fn symbols_with_blocks(domain: &Domain) -> Vec<bool> {
    let mut calls = vec![false; domain.symbols.len()];
    for rule in &domain.rules {
        calls[rule.symbol as usize] |= rule.body.has_block();
    }
    domain.readers().spread(calls)
}

/// Whether derived facts are defined through each other more deeply than they are written out.
fn has_recursion(domain: &Domain) -> bool {
    /// Each level takes stack, and may multiply the size of a formula.
    const DEEPEST: usize = 6;
    let derived = |symbol: &crate::model::Symbol| symbol.kind == SymbolKind::Derived;
    let mut is_deep: Vec<bool> = domain.symbols.iter().map(derived).collect();
    for _ in 0..DEEPEST {
        let mut is_deeper = vec![false; is_deep.len()];
        for rule in &domain.rules {
            is_deeper[rule.symbol as usize] |= !rule.body.avoids(&is_deep);
        }
        is_deep = is_deeper;
    }
    is_deep.contains(&true)
}
