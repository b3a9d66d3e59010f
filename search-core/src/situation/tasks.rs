//! A situation's tasks, and its states in the form of a lifted machine.

use std::sync::Arc;

use search_model::costs::Price;

use super::variant::Wanted;
use super::world::World;
use super::{Situation, State};
use crate::ground::ProblemError;
use crate::lifted::{Library, Machine, Root};
use crate::model::{Condition, GroundAtom, Instance, Method, StepRef, Subtask, Value};
use crate::search::Invalid;

/// With no more bindings of operators than this, grounding a problem with tasks takes a moment, and
/// makes its states quicker to edit and to take steps from.
const MOST_BINDINGS_GROUND: u64 = 1 << 14;

/// Whether a problem's operators are better left unground. Only an `achieve` needs them ground.
pub(super) fn stays_lifted(instance: &Instance) -> bool {
    let Some(root) = &instance.tasks else {
        return false;
    };
    let bindings = instance.domain.operators.iter().map(|operator| {
        let sizes = (operator.params.iter()).map(|it| instance.bindings(it.extent).len() as u64);
        sizes.fold(1, u64::saturating_mul)
    });
    let methods = instance.domain.tasks.iter().flat_map(|task| &task.methods);
    bindings.fold(0, u64::saturating_add) > MOST_BINDINGS_GROUND
        && !methods.chain([&**root]).any(has_achieve)
}

fn has_achieve(method: &Method) -> bool {
    let mut found = false;
    method.for_each_subtask(&mut |it| found |= matches!(it, Subtask::Achieve(_)));
    found
}

/// Refuses a problem with tasks that also has a timed construct.
pub(super) fn refuse_time(instance: &Instance) -> Result<(), ProblemError> {
    let is_timed = instance
        .domain
        .operators
        .iter()
        .any(|it| it.timing.is_some())
        || !(instance.events.is_empty() && instance.deadlines.is_empty());
    (!is_timed).then_some(()).ok_or(ProblemError::TasksWithTime)
}

impl Situation {
    /// What plans must do, if there are tasks. Without any, a plan may take whatever steps it likes.
    #[inline]
    pub fn tasks(&self) -> Option<&Method> {
        self.tasks.as_ref().map(|root| &*root.method)
    }

    /// A copy with other tasks, which are the body of a method.
    ///
    /// # Errors
    /// Refuses a problem with time.
    ///
    /// # Panics
    /// Planning may panic on an id or an arity that does not fit this problem.
    pub fn performing(&self, tasks: Method) -> Result<Self, ProblemError> {
        refuse_time(self.instance())?;
        let tasks = Some(Root::new(tasks.into()));
        Ok(Self {
            tasks,
            ..self.clone()
        })
    }

    /// Whether its operators have not been ground.
    #[inline]
    pub(crate) fn is_lifted(&self) -> bool {
        self.start.world().leniency.skips_operators
    }

    fn library(&self) -> &Library {
        self.start.library()
    }

    #[inline]
    pub(crate) fn hierarchy(&self) -> Option<(&Library, &Arc<Root>)> {
        self.tasks.as_ref().map(|root| (self.library(), root))
    }

    /// The problem of reaching `goal` from `start` by any steps, with no tasks and no wishes.
    pub(crate) fn errand_to(&self, start: &State, goal: &Condition) -> Result<Self, ProblemError> {
        let goal = (start.world()).goal_for(&Wanted::new(&start.edits, &[]), goal, &[], None)?;
        let tasks = None;
        Ok(Self {
            tasks,
            ..Self::checked(start.clone(), goal, true, None)?
        })
    }

    pub(crate) fn owns(&self, state: &State) -> bool {
        self.check_owns(state).is_ok()
    }

    /// The same problem without its tasks, ground in full.
    pub(crate) fn flattened(&self) -> Result<Self, ProblemError> {
        let (mut instance, limits) = (self.to_instance(), &self.start.world().limits);
        instance.tasks = None;
        let world = World::unground(instance, limits, Default::default(), None).ground(None)?;
        let goal = Arc::clone(&world.footing().goal);
        Self::checked(State::initial(world), goal, self.recovering, None)
    }

    /// A state of another problem with the same objects, as one of this problem.
    pub(crate) fn adopt(&self, foreign: &State) -> Option<State> {
        let mut state = self.start.clone();
        let gone = (state.entries().into_iter())
            .filter(|(atom, _)| foreign.get(atom) == Some(Value::Truth(false)));
        for (atom, value) in gone
            .map(|(atom, _)| (atom, Value::Truth(false)))
            .chain(foreign.entries())
        {
            if state.get(&atom) != Some(value) {
                state.write(&atom, value).ok()?;
            }
        }
        Some(state)
    }

    /// [`expand`](Self::expand), by joins.
    pub(crate) fn expand_lifted(
        &self,
        state: &State,
        emit: &mut dyn FnMut(StepRef<'_>, State, Price),
    ) -> Result<(), Invalid> {
        self.check_owns(state).map_err(Invalid::message)?;
        let (library, mut steps) = (self.library(), Vec::new());
        let mut machine = state.machine(library);
        machine.is_recovering = true;
        if let Err(trouble) = machine.list_steps(&mut steps) {
            machine.set_aside(trouble, |_| "the operators".to_owned());
        }
        for step in steps.chunks(machine.step_width()) {
            let operator = step[0];
            let args = &step[1..=self.instance().domain.operators[operator as usize]
                .params
                .len()];
            machine.arguments = args.to_vec();
            if let Some(cost) = machine.step(operator) {
                let price = library.tariff.price(cost);
                emit(StepRef { operator, args }, state.after(&machine), price);
            }
            machine.store.undo(0);
        }
        let set_aside = machine
            .fault
            .take()
            .map(|it| Invalid::SetAside(it.to_string().into()));
        machine.fatal.take().or(set_aside).map_or(Ok(()), Err)
    }
}

impl State {
    #[inline]
    fn library(&self) -> &Library {
        let world = self.world();
        world.library.get_or_init(|| Library::new(&world.instance))
    }

    /// The states along some steps: all of them, or only the last. A step that does not apply does nothing.
    pub(crate) fn along<'s>(
        &self,
        steps: impl Iterator<Item = StepRef<'s>>,
        wants_all: bool,
    ) -> Vec<Self> {
        let (mut machine, mut states) = (self.machine(self.library()), Vec::new());
        machine.is_recovering = true;
        for step in steps {
            states.extend(wants_all.then(|| self.after(&machine)));
            machine.arguments.clear();
            machine.arguments.extend_from_slice(step.args);
            if machine.step(step.operator).is_none() {
                machine.store.undo(0);
            }
            machine.store.trail.clear();
        }
        states.push(self.after(&machine));
        states
    }

    /// The atoms that a step from this state writes.
    pub(crate) fn written_by(&self, step: StepRef<'_>) -> Vec<GroundAtom> {
        let mut machine = self.machine(self.library());
        (machine.is_recovering, machine.arguments) = (true, step.args.to_vec());
        machine.step(step.operator);
        (machine
            .store
            .trail
            .iter()
            .map(|change| machine.store.atom(change.cell)))
        .collect()
    }

    /// A machine in this state, with nothing on its trail.
    #[inline]
    pub(crate) fn machine<'a>(&self, library: &'a Library) -> Machine<'a> {
        let mut machine = Machine::new(library);
        self.for_each_change(|atom, value| machine.store.write(atom, value));
        machine.store.trail.clear();
        machine
    }

    /// The state that a machine has come to from this one.
    pub(crate) fn after(&self, machine: &Machine<'_>) -> Self {
        let mut state = self.clone();
        for (atom, value) in machine.store.differences(self.instance()) {
            if state.get(&atom) != Some(value) {
                (state.write(&atom, value)).expect("steps write only what can be edited");
            }
        }
        state
    }
}
