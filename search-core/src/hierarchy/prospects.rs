//! Which facts of the goal the rest of a decomposition may still make true.
//!
//! A goal that is false, and that nothing left can bring about, makes a dead end. This is the
//! look-ahead of Olz and Bercher (2023), on the schemas.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::Errand;
use crate::lifted::{Machine, Op, Operand, Outcome, Pc, Program, Source};
use crate::model::{Extent, Instance, SymbolId, Term};

/// A bit for each fact of the goal, as in the store's `unmet`.
pub(super) type Goals = SmallVec<[u64; 2]>;

/// What an operator or a task may bring about.
struct Gifts<'a> {
    /// Whatever its arguments are.
    always: Goals,
    by_argument: Vec<&'a Outcome>,
}

/// A symbol, perhaps with the object that is in one of its places.
type Pattern = (SymbolId, Option<(usize, u32)>);

pub(super) struct Prospects<'a> {
    instance: &'a Instance,
    program: Program<'a>,
    /// The arguments of each fact, followed by the value if it is about an object-valued state.
    facts: Vec<SmallVec<[u32; 4]>>,
    /// The facts that fit each pattern.
    index: FxHashMap<Pattern, Vec<usize>>,
    /// For each operator, and then for each task.
    gifts: Vec<Gifts<'a>>,
    /// What the problem's own list may bring about, from each of its instructions on.
    root: Vec<u64>,
    words: usize,
}

impl<'a> Prospects<'a> {
    /// Also has the machine's store watch the facts.
    pub fn new(errand: Errand<'a>, machine: &mut Machine<'a>) -> Self {
        let (instance, program) = (machine.instance(), errand.program);
        let mut prospects = Self {
            instance,
            program,
            facts: Vec::new(),
            index: FxHashMap::default(),
            gifts: Vec::new(),
            root: Vec::new(),
            words: 0,
        };
        for literal in errand.library.literals(errand.situation.goal()) {
            let Some(symbol) = literal.symbol.filter(|_| literal.truth) else {
                continue;
            };
            let objects = literal.terms.iter().filter_map(|term| match term {
                Term::Object(object) => Some(*object),
                Term::Variable(_) => None,
            });
            let objects: SmallVec<_> = objects.collect();
            let (args, value) = objects.split_at(instance.domain.symbol(symbol).params.len());
            let cell = machine.store.cell_for(symbol, args);
            if machine
                .store
                .watch(cell, value.first().map_or(0, |&it| it.into()))
            {
                let places = objects.iter().copied().enumerate().map(Some);
                for place in places.chain([None]) {
                    let facts = prospects.index.entry((symbol, place)).or_default();
                    facts.push(prospects.facts.len());
                }
                prospects.facts.push(objects);
            }
        }
        prospects.words = machine.store.unmet.len();
        if prospects.words > 0 {
            let analysis = errand.library.analysis();
            let outcomes = analysis.of_operators.iter().chain(&analysis.of_tasks);
            prospects.gifts = outcomes.map(|it| prospects.gifts_of(it)).collect();
            prospects.root = prospects.along_root();
        }
        prospects
    }

    pub fn none(&self) -> Goals {
        Goals::from_elem(0, self.words)
    }

    fn gifts_of(&self, outcomes: &'a [Outcome]) -> Gifts<'a> {
        let (mut always, mut by_argument) = (self.none(), Vec::new());
        let matters = |it: &&Outcome| it.truth && self.index.contains_key(&(it.symbol, None));
        for outcome in outcomes.iter().filter(matters) {
            match (outcome.terms.iter()).any(|it| matches!(it.0, Some(Term::Variable(_)))) {
                true => by_argument.push(outcome),
                false => self.add(outcome, &|_| None, &mut always),
            }
        }
        Gifts {
            always,
            by_argument,
        }
    }

    fn along_root(&self) -> Vec<u64> {
        let (root, mut goals) = (self.program.root, self.none());
        let mut table = vec![0; self.words * (root.instructions.len() + 1)];
        for (at, row) in table.chunks_mut(self.words).enumerate().rev().skip(1) {
            self.add_instruction(root.first + at as Pc, &|_| None, &mut goals);
            row.copy_from_slice(&goals);
        }
        table
    }

    /// Adds the facts that an outcome matches, given those of the callee's arguments that are known.
    fn add(&self, outcome: &Outcome, argument: &dyn Fn(u32) -> Option<u32>, goals: &mut [u64]) {
        let known = outcome.terms.iter().map(|(term, _)| match (*term)? {
            Term::Variable(at) => argument(at),
            Term::Object(object) => Some(object),
        });
        let known: SmallVec<[_; 4]> = known.collect();
        let place = (known.iter().enumerate()).find_map(|(at, it)| Some((at, (*it)?)));
        for &fact in self
            .index
            .get(&(outcome.symbol, place))
            .into_iter()
            .flatten()
        {
            let mut places = self.facts[fact].iter().zip(&known).zip(&outcome.terms);
            let matches = places.all(|((&object, known), &(_, ty))| {
                known.is_none_or(|it| it == object)
                    && self.instance.admits(Extent::Objects(ty), object)
            });
            goals[fact / 64] |= u64::from(matches) << (fact % 64);
        }
    }

    fn add_instruction(&self, pc: Pc, register: &dyn Fn(u32) -> Option<u32>, goals: &mut [u64]) {
        let operators = self.instance.domain.operators.len();
        let (callees, args): (_, &[Operand]) = match &self.program.at(pc).op {
            &Op::Step(operator, ref args) => (operator as usize..operator as usize + 1, args),
            &Op::Call { task, ref args, .. } => (
                operators + task as usize..operators + task as usize + 1,
                args,
            ),
            Op::Achieve(_) => (0..operators, &[]),
            _ => return,
        };
        let argument = |at: u32| match args.get(at as usize)?.source {
            Source::Term(Term::Object(object)) => Some(object),
            Source::Term(Term::Variable(at)) => register(at),
            _ => None,
        };
        for gifts in &self.gifts[callees] {
            unite(goals, &gifts.always);
            (gifts.by_argument.iter()).for_each(|outcome| self.add(outcome, &argument, goals));
        }
    }

    /// Adds what a method may bring about after its call at `pc`, and says about how much work that took.
    pub fn add_after(&self, pc: Pc, registers: &[u32], goals: &mut [u64]) -> usize {
        if self.words == 0 {
            return 0;
        }
        let instruction = self.program.at(pc);
        let mut later = instruction.later.clone();
        later.start += Pc::from(later.start == pc);
        if let Some(at) = later.start.checked_sub(self.program.root.first) {
            unite(goals, &self.root[at as usize * self.words..]);
            return self.words;
        }
        let is_bound = |at: u32| {
            instruction
                .bound
                .checked_shr(at)
                .is_some_and(|it| it & 1 == 1)
        };
        let register = |at: u32| is_bound(at).then(|| registers[at as usize]);
        let work = later.len() * (8 + self.words);
        later.for_each(|pc| self.add_instruction(pc, &register, goals));
        work
    }

    /// Whether every `unmet` fact is among `later`, or may come of the call at `pc`.
    pub fn are_open(&self, unmet: &[u64], later: &[u64], call: Option<(Pc, &[u32])>) -> bool {
        let covers = |goals: &[u64]| unmet.iter().zip(goals).all(|(unmet, it)| unmet & !it == 0);
        covers(later)
            || call.is_some_and(|(pc, registers)| {
                let mut goals = Goals::from_slice(later);
                self.add_instruction(pc, &|at| Some(registers[at as usize]), &mut goals);
                covers(&goals)
            })
    }
}

fn unite(goals: &mut [u64], more: &[u64]) {
    (goals.iter_mut().zip(more)).for_each(|(word, more)| *word |= more);
}
