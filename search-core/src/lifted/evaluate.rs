//! Conditions and numbers in the state of a machine.

use rustc_hash::FxHashMap;
use search_model::real::{decode, finite};
use smallvec::SmallVec;

use super::Library;
use super::formula::{Call, Expr, Guard, Place, Selection, Test, object};
use super::join::{Join, MOST_TRIED, Query, Stage};
use super::offers::Offers;
use super::pending::Pending;
use super::step::Assignment;
use super::store::{CellId, Store};
use crate::ground::Tuples;
use crate::model::eval::{Fault, Interpreter, Snapshot};
use crate::model::{
    Arithmetic, ArithmeticError, Condition, Decomposition, GroundAtom, Instance, Step,
};
use crate::search::Invalid;

/// Beyond this many, the results of Rust blocks are forgotten.
const MOST_CALLS_KEPT: usize = 1 << 20;
/// Larger buffers are freed, not kept for the next run.
const MOST_TRAIL_KEPT: usize = 1 << 16;

/// Why something cannot be evaluated.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Trouble {
    Arithmetic(ArithmeticError),
    Unstated(CellId),
    Conflict(CellId),
    NegativeCost,
    CostOverflow,
    /// An integer does not fit a task's parameter.
    OutOfRange,
    TooLarge,
    /// The interpreter could not work out this derived fact.
    Underived(CellId),
}

impl From<ArithmeticError> for Trouble {
    fn from(cause: ArithmeticError) -> Self {
        Self::Arithmetic(cause)
    }
}

/// Is shown a binding, and says whether that is the one that it wants.
type Visit<'v, 'a> = dyn FnMut(&mut Machine<'a>, &mut [u32]) -> Result<bool, Trouble> + 'v;

/// What outlives a run.
#[derive(Debug)]
pub(crate) struct Memory {
    pub store: Store,
    /// The answers of the quantifiers that are being evaluated.
    pub(super) answers: Vec<u32>,
    pub(super) assignments: Vec<Assignment>,
    pub(super) truths: Vec<(CellId, bool)>,
    /// The arguments of the step or the call that is being made, and room for a step's registers.
    pub arguments: Vec<u32>,
    offers: Offers,
    calls: Tuples,
    results: Vec<i64>,
    /// The derived facts that have been worked out, each with the store's clock.
    derived: FxHashMap<CellId, (u64, bool)>,
}

/// A state, with all that it takes to test and to change it.
pub(crate) struct Machine<'a> {
    pub library: &'a Library,
    /// It goes back to the library at the end.
    memory: Option<Box<Memory>>,
    pub pending: Pending,
    /// Records what is carried out, if that is wanted.
    pub marks: Option<Decomposition>,
    /// Likewise for the steps alone.
    pub steps: Option<Vec<Step>>,
    /// The start may break constraints.
    pub is_recovering: bool,
    /// The work that has not been put on a pace yet.
    pub work: usize,
    /// The first thing that was set aside because it cannot be evaluated.
    pub fault: Option<Invalid>,
    /// A fault after which no answer can be trusted.
    pub fatal: Option<Invalid>,
    snapshot: Option<(u64, Snapshot)>,
}

impl Drop for Machine<'_> {
    fn drop(&mut self) {
        if let Some(mut memory) = self.memory.take()
            && memory.store.trail.capacity() <= MOST_TRAIL_KEPT
            // A Rust block that panics may leave a step half taken.
            && !std::thread::panicking()
        {
            memory.store.reset();
            self.library.spares.give_back(memory);
        }
    }
}

impl std::ops::Deref for Machine<'_> {
    type Target = Memory;

    #[inline(always)]
    fn deref(&self) -> &Memory {
        self.memory.as_ref().expect("only `drop` takes it")
    }
}

impl std::ops::DerefMut for Machine<'_> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut Memory {
        self.memory.as_mut().expect("only `drop` takes it")
    }
}

impl<'a> Machine<'a> {
    /// A machine in the problem's start, as that was built.
    #[inline]
    pub fn new(library: &'a Library) -> Self {
        let memory = library.spares.take().unwrap_or_else(|| {
            Box::new(Memory {
                store: Store::new(&library.instance, &library.shape.tables),
                answers: Vec::new(),
                assignments: Vec::new(),
                truths: Vec::new(),
                arguments: Vec::new(),
                offers: Offers::default(),
                calls: Tuples::default(),
                results: Vec::new(),
                derived: FxHashMap::default(),
            })
        });
        Self {
            library,
            memory: Some(memory),
            pending: Pending::default(),
            marks: None,
            steps: None,
            is_recovering: false,
            work: 0,
            fault: None,
            fatal: None,
            snapshot: None,
        }
    }

    #[inline]
    pub fn instance(&self) -> &'a Instance {
        &self.library.instance
    }

    pub fn bytes(&self) -> usize {
        let marks = self.marks.as_ref().map_or(0, |marks| 4 * marks.end());
        self.store.bytes() + self.pending.bytes() + self.calls.bytes() + marks
    }

    /// Notes that something in `place` was left out because it cannot be evaluated.
    #[cold]
    pub fn set_aside(&mut self, trouble: Trouble, place: impl FnOnce(&Self) -> String) {
        let is_fatal = matches!(trouble, Trouble::NegativeCost | Trouble::TooLarge);
        if self.fault.is_some() && !is_fatal {
            return;
        }
        let name = |cell| self.instance().atom_name(&self.store.atom(cell));
        let cause = match trouble {
            Trouble::CostOverflow => return self.fault = Some(Invalid::CostOverflow),
            Trouble::Arithmetic(cause) => cause.to_string(),
            Trouble::Unstated(cell) => Fault::Unstated { atom: name(cell) }.to_string(),
            Trouble::Conflict(cell) => Fault::Conflict { atom: name(cell) }.to_string(),
            Trouble::NegativeCost => "the cost is negative".to_owned(),
            Trouble::OutOfRange => format!("a task's argument is beyond ±{}", i32::MAX),
            Trouble::TooLarge => {
                format!("more than {MOST_TRIED} bindings are tried; restrict them with facts")
            }
            Trouble::Underived(cell) => format!("`{}` cannot be evaluated", name(cell)),
        };
        let fault = Invalid::message(format_args!("in {}, {cause}", place(self)));
        let slot = if is_fatal {
            &mut self.fatal
        } else {
            &mut self.fault
        };
        slot.get_or_insert(fault);
    }

    #[inline(always)]
    pub fn holds(&mut self, guard: &Guard, registers: &mut [u32]) -> Result<bool, Trouble> {
        let store = &self.store;
        if !guard.checks.iter().all(|it| it.passes(store, registers)) {
            return Ok(false);
        }
        for test in &guard.tests {
            if !self.test(test, registers)? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn test(&mut self, test: &Test, registers: &mut [u32]) -> Result<bool, Trouble> {
        self.work += 2;
        Ok(match test {
            Test::Check(check) => check.passes(&self.store, registers),
            Test::Is(place, value) => {
                self.read(place, registers)? == i64::from(object(*value, registers))
            }
            Test::Derived(place) => self.derive(place, registers)?,
            Test::Compare(comparison, left, right) => {
                let left = self.number(left, registers);
                match left.and_then(|left| Ok((left, self.number(right, registers)?))) {
                    Ok((left, right)) => comparison.holds(left, right),
                    Err(Trouble::Unstated(_)) if self.instance().domain.follows_pddl() => false,
                    Err(trouble) => return Err(trouble),
                }
            }
            &Test::Admits(at, extent) => self.instance().admits(extent, registers[at as usize]),
            Test::Not(inner) => !self.test(inner, registers)?,
            Test::And(guard) => self.holds(guard, registers)?,
            Test::Or(parts) => {
                for part in parts {
                    if self.test(part, registers)? {
                        return Ok(true);
                    }
                }
                false
            }
            Test::Any(selection) => self.any(selection, registers)?,
            Test::Offered(call) => {
                let instance = self.instance();
                let list = self.offers.of(instance, call.block, call.inputs(registers));
                list.binary_search(&registers[call.listing().0 as usize])
                    .is_ok()
            }
            Test::Rust(call) => self.call(call, registers) != 0,
        })
    }

    pub(super) fn any(&mut self, of: &Selection, registers: &mut [u32]) -> Result<bool, Trouble> {
        match of.filter.is_trivial() {
            true => self.join(&of.query, registers, None),
            false => self.find(of, registers, &mut |_, _| Ok(true)),
        }
    }

    /// Appends a query's answers to `answers`. Without that, it says whether there is one.
    pub(super) fn join(
        &mut self,
        query: &Query,
        registers: &mut [u32],
        answers: Option<&mut Vec<u32>>,
    ) -> Result<bool, Trouble> {
        for stage in &query.stages {
            if let Stage::Scan { symbol, .. } = *stage {
                self.store.index(symbol);
            }
        }
        let (instance, memory) = (self.instance(), &mut **self);
        let mut join = Join {
            instance,
            store: &memory.store,
            offers: &mut memory.offers,
            query,
            registers,
            tried: 0,
        };
        let found = match answers {
            Some(answers) => join.list(answers).map(|()| true),
            None => join.has_answer(),
        };
        self.work += 8 + 4 * join.tried as usize;
        found.map_err(|_| Trouble::TooLarge)
    }

    /// Visits the selected bindings in order, until a visit says that it has found what it wants.
    pub(super) fn find(
        &mut self,
        Selection { query, filter }: &Selection,
        registers: &mut [u32],
        visit: &mut Visit<'_, 'a>,
    ) -> Result<bool, Trouble> {
        if query.wanted.is_empty() {
            return Ok(self.join(query, registers, None)?
                && self.holds(filter, registers)?
                && visit(self, registers)?);
        }
        let mut answers = std::mem::take(&mut self.answers);
        let first = answers.len();
        let mut found = (self.join(query, registers, Some(&mut answers))).map(|_| false);
        let mut rows = (first..answers.len()).step_by(query.wanted.len());
        self.answers = answers;
        while found == Ok(false)
            && let Some(row) = rows.next()
        {
            for (&register, &binding) in query.wanted.iter().zip(&self.answers[row..]) {
                registers[register as usize] = binding;
            }
            found = (self.holds(filter, registers))
                .and_then(|passes| Ok(passes && visit(self, registers)?));
        }
        self.answers.truncate(first);
        found
    }

    #[inline(always)]
    pub(super) fn read(&mut self, place: &Place, registers: &[u32]) -> Result<i64, Trouble> {
        match self.store.get(place.find(&self.store, registers)) {
            Some(value) => Ok(value),
            None => Err(self.unstated(place, registers)),
        }
    }

    #[cold]
    fn unstated(&mut self, place: &Place, registers: &[u32]) -> Trouble {
        Trouble::Unstated(place.make(&mut self.store, registers))
    }

    /// The value of a number, with an `f64` as its word.
    #[inline(always)]
    pub(super) fn number(&mut self, expr: &Expr, registers: &mut [u32]) -> Result<i64, Trouble> {
        match expr {
            Expr::Constant(value) => Ok(*value),
            Expr::State(place) => self.read(place, registers),
            _ => self.compute(expr, registers),
        }
    }

    fn compute(&mut self, expr: &Expr, registers: &mut [u32]) -> Result<i64, Trouble> {
        self.work += 2;
        Ok(match expr {
            Expr::Constant(value) => *value,
            Expr::State(place) => self.read(place, registers)?,
            Expr::Variable(register, first) => first + i64::from(registers[*register as usize]),
            Expr::Binary(operation, sides) => {
                let left = self.number(&sides[0], registers)?;
                operation.apply(left, self.number(&sides[1], registers)?)?
            }
            Expr::Abs(inner) => {
                (self.compute(inner, registers)?.checked_abs()).ok_or(ArithmeticError::Overflow)?
            }
            Expr::Unary(function, inner) => function.apply(self.compute(inner, registers)?)?,
            Expr::Sum { over, is_real } => {
                let mut total = 0_i128;
                self.find(&over.0, registers, &mut |machine, registers| {
                    let term = machine.compute(&over.1, registers)?;
                    total = match is_real {
                        true => Arithmetic::RealAdd.apply(total as i64, term)?.into(),
                        false => total + i128::from(term),
                    };
                    Ok(false)
                })?;
                i64::try_from(total).map_err(|_| ArithmeticError::Overflow)?
            }
            Expr::Rust { call, is_real } => match self.call(call, registers) {
                word if *is_real => finite(decode(word))?,
                integer => integer,
            },
        })
    }

    fn call(&mut self, call: &Call, registers: &[u32]) -> i64 {
        let args = call.args.iter().map(|&at| registers[at as usize]);
        let key: SmallVec<[u32; 8]> = std::iter::once(call.block).chain(args).collect();
        self.work += 8;
        if let Some(id) = self.calls.find(&key) {
            return self.results[id as usize];
        }
        let result = self.instance().host.call(call.block, &key[1..]);
        if self.results.len() == MOST_CALLS_KEPT {
            (self.calls, self.results) = Default::default();
        }
        self.calls.insert(&key);
        self.results.push(result);
        result
    }

    fn derive(&mut self, place: &Place, registers: &[u32]) -> Result<bool, Trouble> {
        let (library, instance) = (self.library, self.instance());
        let (cell, clock) = (place.make(&mut self.store, registers), self.store.clock);
        if let Some(&(_, truth)) = self.derived.get(&cell).filter(|known| known.0 == clock) {
            return Ok(truth);
        }
        let (args, mut truth) = (place.bound(registers), false);
        let rules = instance.domain.rules.iter().zip(&library.rules);
        for (rule, body) in rules.filter(|(rule, _)| rule.symbol == place.symbol) {
            let mut bound = rule.params.iter().zip(&args);
            if truth || !bound.all(|(param, &arg)| instance.admits(param.extent, arg)) {
                continue;
            }
            truth = if let Some(body) = body {
                let mut own = SmallVec::<[u32; 16]>::from_slice(&args);
                own.resize(library.width, 0);
                self.holds(body, &mut own)?
            } else {
                let (symbol, args) = (place.symbol, args.clone());
                let fact = Condition::Fact((&GroundAtom { symbol, args }).into());
                let holds = Interpreter::new(instance).holds(self.snapshot(), &fact);
                holds.map_err(|_| Trouble::Underived(cell))?
            };
        }
        self.derived.insert(cell, (clock, truth));
        Ok(truth)
    }

    /// The state as the interpreter has it.
    pub(super) fn snapshot(&mut self) -> &Snapshot {
        let (instance, clock) = (self.instance(), self.store.clock);
        self.work += 32 * instance.init.len();
        if self.snapshot.as_ref().is_none_or(|known| known.0 != clock) {
            let start = instance.init.iter().cloned();
            let mut snapshot: Snapshot = start.collect();
            for (atom, value) in self.store.differences(instance) {
                snapshot.set(atom, value);
            }
            self.snapshot = Some((clock, snapshot));
        }
        &self.snapshot.as_ref().expect("it has just been made").1
    }
}
