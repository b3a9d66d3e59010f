//! What each task needs where it begins, and what it may bring about.
//!
//! A subtask's precondition is pulled up to an earlier point if nothing in between can make it
//! true, as in HyperTensioN (Magnaguagno, Meneguzzi and de Silva, 2021). It is then tested, and
//! binds variables, before the work in between is done.

use rustc_hash::FxHashSet;
use smallvec::SmallVec;

use super::compile::Shape;
use super::join::Literal;
use crate::model::{
    Argument, Atom, Effect, Extent, Instance, Method, Subtask, SymbolId, Term, TypeId, Variable,
};

/// No more literals than this are pulled up to one point, so that a long body takes linear time.
const MOST_NEEDS: usize = 48;
/// A task with more outcomes than this forgets how further ones depend on its arguments.
const MOST_EXACT_OUTCOMES: usize = 256;

/// Literals that may become true.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Outcome {
    pub symbol: SymbolId,
    pub truth: bool,
    /// Each is of some type, and may be a known object or a parameter.
    pub terms: SmallVec<[(Option<Term>, TypeId); 4]>,
}

#[derive(Debug)]
pub(crate) struct Analysis {
    /// Each list is sorted by symbol.
    pub of_operators: Vec<Vec<Outcome>>,
    pub of_tasks: Vec<Vec<Outcome>>,
    /// The literals over its parameters that hold wherever an operator applies.
    operator_needs: Vec<Vec<Literal>>,
    /// Likewise wherever a task can be done.
    task_needs: Vec<Vec<Literal>>,
    /// Whether two types share an object.
    overlaps: Vec<Vec<bool>>,
}

/// What an effect does to its atom.
#[derive(Clone, Copy)]
pub(super) enum Written {
    Truth(bool),
    Object(Term),
    Number,
}

/// Visits each write, with what the variables around it range over.
pub(super) fn for_each_write(
    effects: &[Effect],
    scope: &mut Vec<Extent>,
    visit: &mut dyn FnMut(&Atom, Written, &[Extent]),
) {
    for effect in effects {
        match effect {
            Effect::Add(atom) => visit(atom, Written::Truth(true), scope),
            Effect::Delete(atom) => visit(atom, Written::Truth(false), scope),
            Effect::Assign(atom, value) => visit(atom, Written::Object(*value), scope),
            Effect::Update(atom, ..) => visit(atom, Written::Number, scope),
            Effect::If(_, then, otherwise) => {
                for_each_write(then, scope, visit);
                for_each_write(otherwise, scope, visit);
            }
            Effect::For(variables, body) => {
                scope.extend(variables.iter().map(|it| it.extent));
                for_each_write(body, scope, visit);
                scope.truncate(scope.len() - variables.len());
            }
        }
    }
}

impl Analysis {
    pub(super) fn new(instance: &Instance, shape: &Shape) -> Self {
        let domain = &instance.domain;
        let shares = |one: &Vec<u32>, other: &Vec<u32>| {
            let (few, many) = if one.len() < other.len() {
                (one, other)
            } else {
                (other, one)
            };
            few.first() <= many.last()
                && many.first() <= few.last()
                && few.iter().any(|object| many.binary_search(object).is_ok())
        };
        let types = &instance.members;
        let row = |one| types.iter().map(|other| shares(one, other)).collect();
        let operators = domain.operators.iter();
        let mut analysis = Self {
            of_operators: (operators.clone())
                .map(|it| outcomes_of(instance, &it.params, &it.effects))
                .collect(),
            of_tasks: Vec::new(),
            operator_needs: operators.map(|it| shape.literals(&it.pre)).collect(),
            task_needs: vec![Vec::new(); domain.tasks.len()],
            overlaps: types.iter().map(row).collect(),
        };
        analysis.of_tasks = analysis.spread_outcomes(instance);
        analysis.pull_up(instance, shape);
        analysis
    }

    fn spread_outcomes(&self, instance: &Instance) -> Vec<Vec<Outcome>> {
        let tasks = &instance.domain.tasks;
        let (mut callers, mut open) = (vec![Vec::new(); tasks.len()], Vec::new());
        for (caller, task) in tasks.iter().enumerate() {
            for method in &task.methods {
                let site = |args| (caller, &method.params[..], args);
                method.for_each_subtask(&mut |subtask| match subtask {
                    Subtask::Task(callee, args) => callers[*callee as usize].push(site(&args[..])),
                    Subtask::Operator(operator, args) => {
                        let outcomes = self.of_operators[*operator as usize].iter();
                        open.extend(outcomes.map(|it| (site(&args[..]), it.clone())));
                    }
                    Subtask::Achieve(_) => {
                        let outcomes = self.of_operators.iter().flatten();
                        open.extend(outcomes.map(|it| (site(&[]), it.clone())));
                    }
                    _ => {}
                });
            }
        }
        let mut known = vec![FxHashSet::default(); tasks.len()];
        let mut outcomes = vec![Vec::new(); tasks.len()];
        while let Some(((task, params, args), outcome)) = open.pop() {
            let is_exact = outcomes[task].len() < MOST_EXACT_OUTCOMES;
            let shared = if is_exact {
                tasks[task].params.len()
            } else {
                0
            };
            if let Some(outcome) = self.passed_up(instance, outcome, (params, shared), args)
                && known[task].insert(outcome.clone())
            {
                open.extend(callers[task].iter().map(|&site| (site, outcome.clone())));
                outcomes[task].push(outcome);
            }
        }
        (outcomes.iter_mut()).for_each(|list| list.sort_by_key(|it| it.symbol));
        outcomes
    }

    /// A callee's outcome in terms of the first `shared` of its caller's `params`, if it can occur.
    fn passed_up(
        &self,
        instance: &Instance,
        mut outcome: Outcome,
        (params, shared): (&[Variable], usize),
        args: &[Argument],
    ) -> Option<Outcome> {
        let size = |ty: TypeId| instance.members[ty as usize].len();
        for (term, ty) in &mut outcome.terms {
            let Some(Term::Variable(at)) = *term else {
                continue;
            };
            *term = match args.get(at as usize) {
                Some(&Argument::Term(Term::Object(object))) => {
                    (instance.admits(Extent::Objects(*ty), object)).then_some(())?;
                    Some(Term::Object(object))
                }
                Some(&Argument::Term(Term::Variable(slot))) => {
                    if let Some(Extent::Objects(own)) =
                        params.get(slot as usize).map(|it| it.extent)
                    {
                        self.overlaps[own as usize][*ty as usize].then_some(())?;
                        *ty = std::cmp::min_by_key(*ty, own, |&ty| size(ty));
                    }
                    ((slot as usize) < shared).then_some(Term::Variable(slot))
                }
                _ => None,
            };
        }
        Some(outcome)
    }

    /// Finds each task's needs: those that all its methods share.
    fn pull_up(&mut self, instance: &Instance, shape: &Shape) {
        /// Needs only grow, so stopping early loses some and no more.
        const MOST_ROUNDS: usize = 12;
        for _ in 0..MOST_ROUNDS {
            let mut has_grown = false;
            for (at, task) in instance.domain.tasks.iter().enumerate().rev() {
                let mut shared: Option<Vec<Literal>> = None;
                for method in &task.methods {
                    let mut needs = self.needs_along(instance, method).swap_remove(0);
                    merge(&mut needs, shape.literals(&method.pre));
                    needs.retain(|need| {
                        need.registers().all(|at| (at as usize) < task.params.len())
                            && shared.as_ref().is_none_or(|shared| shared.contains(need))
                    });
                    if shared.insert(needs).is_empty() {
                        break;
                    }
                }
                let needs = &mut self.task_needs[at];
                let before = needs.len();
                merge(needs, shared.unwrap_or_default());
                has_grown |= needs.len() > before;
            }
            if !has_grown {
                break;
            }
        }
    }

    /// What must hold before each entry of a method's body, and last after them all.
    pub(super) fn needs_along(&self, instance: &Instance, method: &Method) -> Vec<Vec<Literal>> {
        self.needs_in_turn(instance, &method.params, &method.body)
    }

    fn needs_in_turn(
        &self,
        instance: &Instance,
        params: &[Variable],
        body: &[Subtask],
    ) -> Vec<Vec<Literal>> {
        let mut needs = vec![Vec::new(); body.len() + 1];
        for (at, subtask) in body.iter().enumerate().rev() {
            let mut own = self.needs(instance, params, subtask);
            let later = needs[at + 1].iter().cloned();
            merge(
                &mut own,
                later.filter(|it| !self.may_give(instance, params, subtask, it)),
            );
            needs[at] = own;
        }
        needs
    }

    /// What must hold where a subtask begins, in terms of its method's `params`.
    pub(super) fn needs(
        &self,
        instance: &Instance,
        params: &[Variable],
        subtask: &Subtask,
    ) -> Vec<Literal> {
        /// Each entry of an `any_order` is compared with each other.
        const MOST_COMPARED: usize = 16;
        let (needs, args) = match subtask {
            Subtask::Operator(at, args) => (&self.operator_needs[*at as usize], args),
            Subtask::Task(at, args) => (&self.task_needs[*at as usize], args),
            Subtask::InOrder(body) => {
                return self.needs_in_turn(instance, params, body).swap_remove(0);
            }
            Subtask::AnyOrder(entries, _) if entries.len() <= MOST_COMPARED => {
                let mut all = Vec::new();
                for (at, entry) in entries.iter().enumerate() {
                    let others = entries[..at].iter().chain(&entries[at + 1..]);
                    let mut needs = self.needs(instance, params, entry);
                    needs.retain(|need| {
                        !(others.clone()).any(|other| self.may_give(instance, params, other, need))
                    });
                    merge(&mut all, needs);
                }
                return all;
            }
            _ => return Vec::new(),
        };
        let passed = |term: &Term| match *term {
            Term::Variable(at) => match args[at as usize] {
                Argument::Term(term) => Some(term),
                _ => None,
            },
            object => Some(object),
        };
        let own = |need: &Literal| {
            let terms = need.terms.iter().map(passed).collect::<Option<_>>()?;
            Some(Literal { terms, ..*need })
        };
        needs.iter().filter_map(own).collect()
    }

    /// Whether a subtask could make a literal true.
    fn may_give(
        &self,
        instance: &Instance,
        params: &[Variable],
        subtask: &Subtask,
        literal: &Literal,
    ) -> bool {
        let Some(symbol) = literal.symbol else {
            return false;
        };
        let fits = |wanted: Term, (given, ty): (Option<Term>, TypeId)| match (wanted, given) {
            (Term::Object(wanted), Some(Term::Object(given))) => wanted == given,
            (Term::Object(wanted), _) => instance.admits(Extent::Objects(ty), wanted),
            (Term::Variable(slot), given) => match (params[slot as usize].extent, given) {
                (extent, Some(Term::Object(given))) => instance.admits(extent, given),
                (Extent::Objects(own), _) => self.overlaps[own as usize][ty as usize],
                (Extent::Integers { .. }, _) => true,
            },
        };
        let any_gives = |outcomes: &[Outcome], args: &[Argument]| {
            let from = outcomes.partition_point(|it| it.symbol < symbol);
            let about_it = outcomes[from..].iter().take_while(|it| it.symbol == symbol);
            (about_it.filter(|it| it.truth == literal.truth))
                .filter_map(|it| self.passed_up(instance, it.clone(), (params, 0), args))
                .any(|it| (literal.terms.iter().zip(it.terms)).all(|(&a, b)| fits(a, b)))
        };
        let mut gives = false;
        subtask.walk(&mut |inner| {
            gives = gives
                || match inner {
                    Subtask::Operator(at, args) => {
                        any_gives(&self.of_operators[*at as usize], args)
                    }
                    Subtask::Task(at, args) => any_gives(&self.of_tasks[*at as usize], args),
                    Subtask::Achieve(_) => self.of_operators.iter().any(|it| any_gives(it, &[])),
                    _ => false,
                };
        });
        gives
    }
}

fn merge(needs: &mut Vec<Literal>, more: impl IntoIterator<Item = Literal>) {
    for need in more {
        if needs.len() < MOST_NEEDS && !needs.contains(&need) {
            needs.push(need);
        }
    }
}

fn outcomes_of(instance: &Instance, params: &[Variable], effects: &[Effect]) -> Vec<Outcome> {
    let mut outcomes = Vec::new();
    let mut scope = params.iter().map(|param| param.extent).collect();
    for_each_write(effects, &mut scope, &mut |atom, written, scope| {
        let typed = |term: Term, declared: TypeId| match term {
            Term::Variable(slot) => (
                ((slot as usize) < params.len()).then_some(term),
                match scope[slot as usize] {
                    Extent::Objects(ty) => ty,
                    Extent::Integers { .. } => declared,
                },
            ),
            object => (Some(object), declared),
        };
        let declared = instance.domain.symbol(atom.symbol);
        let mut add = |truth, value: Option<_>| {
            let args = atom.args.iter().zip(&declared.params);
            outcomes.push(Outcome {
                symbol: atom.symbol,
                truth,
                terms: args
                    .map(|(&arg, &ty)| typed(arg, ty))
                    .chain(value)
                    .collect(),
            });
        };
        match (written, declared.kind) {
            (Written::Truth(truth), _) => add(truth, None),
            (Written::Object(value), crate::model::SymbolKind::Object(ty)) => {
                add(true, Some(typed(value, ty)));
                add(false, Some((None, ty)));
            }
            _ => {}
        }
    });
    outcomes.sort_by_key(|it| it.symbol);
    outcomes
}
