//! What the `new` of a `problem!` calls to build its instance.

mod goal;
mod stated;
mod support;
mod tasks;
mod time;

use std::cell::{Cell, OnceCell};
use std::fmt::Display;
use std::sync::Arc;
use std::time::Instant;

use rustc_hash::FxHashSet;

pub use stated::Statement;
pub use support::{Fill, Lent, apart, integers};
pub use tasks::Call;
pub(super) use tasks::root;
pub use time::AsTime;

use super::given::{GivenType, IntoGiven};
use super::mention::{AFormula, HasValue, Mention, Operand, Stated, Truthful, ValueOf};
use super::object::{Held, ObjectType};
use super::objects::Objects;
use super::reals::{Beside, finite};
use super::schema::Schema;
use crate::model::{
    Args, Arithmetic, Comparison, Condition, Domain, GroundAtom, Instance, Number, ObjectId, Real,
    SymbolId, SymbolKind, Value, Wish,
};
use crate::search::Watch;
use crate::situation::Sketch;
use crate::{Limits, ProblemError};

/// The most objects of one type, which also ends an endless list.
const MAX_OBJECTS: usize = 1 << 24;
/// The most entries in a start, defaults included, and the most mentions of state in a goal.
const MAX_PARTS: usize = 20_000_000;
const ROUNDS_BETWEEN_CHECKS: u32 = 256;
/// About what an object, an entry of the start or a part of the goal takes.
const BYTES_PER_ITEM: usize = 80;

/// It keeps the first error and carries on, so that generated code branches only to leave a loop.
pub struct Builder {
    name: &'static str,
    objects: Objects,
    members: Vec<Vec<ObjectId>>,
    init: Vec<(GroundAtom, Value)>,
    wishes: Vec<Wish>,
    timetable: time::Timetable,
    tasks: Option<Vec<crate::model::Subtask>>,
    goal_parts: Cell<usize>,
    error: OnceCell<ProblemError>,
    limits: Limits,
    watch: Watch,
    /// Read only if there is a time limit.
    began: Option<Instant>,
    rounds: Cell<u32>,
}

impl Builder {
    pub fn new(name: &'static str, schema: &'static Schema, limits: &Limits) -> Self {
        let objects = Objects::new(schema);
        let variants = objects.decoded.variant_ids.iter();
        Self {
            name,
            members: (objects.imported_members())
                .unwrap_or_else(|| variants.map(|ids| ids.clone().collect()).collect()),
            objects,
            init: Vec::new(),
            wishes: Vec::new(),
            timetable: time::Timetable::default(),
            tasks: None,
            goal_parts: Cell::new(0),
            error: OnceCell::new(),
            limits: limits.clone(),
            watch: limits.watch(),
            began: limits.time.map(|_| Instant::now()),
            rounds: Cell::new(0),
        }
    }

    pub fn finish(mut self, goal: Condition) -> Result<Statement, ProblemError> {
        for &(symbol, value) in &self.objects.decoded.defaults {
            self.give_default(symbol, value);
        }
        if let Some(error) = self.error.into_inner() {
            return Err(error);
        }
        let rest = (self.limits.time.zip(self.began)).map(|(time, began)| {
            self.limits
                .clone()
                .time_limit(time.saturating_sub(began.elapsed()))
                .watch()
        });
        let (outline, has_givens) = (
            self.objects.schema.outline(),
            !self.objects.givens.is_empty(),
        );
        #[cfg(feature = "pddl")]
        let is_imported = self.objects.import.is_some();
        let mut instance = Instance::new(
            self.name,
            Arc::clone(&self.objects.decoded.domain),
            self.members,
            self.init,
            goal,
            Arc::new(self.objects),
        );
        instance.wishes = self.wishes;
        instance.tasks = self.tasks.map(|body| root(body).into());
        self.timetable.enter(&mut instance)?;
        #[cfg(feature = "pddl")]
        if is_imported {
            instance = super::imported::read_as_pddl(instance, rest.clone().unwrap_or(self.watch))?;
        }
        let sketch = outline.and_then(|outline| Sketch::if_light(&instance, outline, has_givens));
        Ok(Statement {
            instance,
            sketch,
            rest,
        })
    }

    /// Counts one round of a loop, and says whether building has failed or has met a limit.
    pub fn must_stop(&self) -> bool {
        if self
            .rounds
            .replace(self.rounds.get().wrapping_add(1))
            .is_multiple_of(ROUNDS_BETWEEN_CHECKS)
        {
            let objects: usize = self.members.iter().map(Vec::len).sum();
            let items = objects
                + self.init.len()
                + self.tasks.as_ref().map_or(0, Vec::len)
                + self.timetable.writes.len()
                + self.goal_parts.get();
            if let Err(limit) = self.watch.check(items.saturating_mul(BYTES_PER_ITEM), 0) {
                self.fail(ProblemError::Stopped(limit));
            }
        }
        if self.init.len() > MAX_PARTS {
            self.overflow("`init`".to_owned(), MAX_PARTS);
        } else if self.timetable.writes.len() > MAX_PARTS {
            self.overflow("`events`".to_owned(), MAX_PARTS);
        } else if self
            .tasks
            .as_ref()
            .is_some_and(|tasks| tasks.len() > MAX_PARTS)
        {
            self.overflow("`tasks`".to_owned(), MAX_PARTS);
        } else if self.goal_parts.get() > MAX_PARTS {
            self.overflow("the goal".to_owned(), MAX_PARTS);
        }
        self.error.get().is_some()
    }

    /// Gives `value` to each instance of `symbol` that has none.
    fn give_default(&mut self, symbol: SymbolId, value: Value) {
        let declared = self.objects.decoded.domain.symbol(symbol);
        let choices: Vec<_> = declared
            .params
            .iter()
            .map(|&ty| &self.members[ty as usize])
            .collect();
        let count = choices
            .iter()
            .map(|objects| objects.len())
            .fold(1, usize::saturating_mul);
        if count > MAX_PARTS {
            return self.overflow(format!("the default of `{}`", declared.name), MAX_PARTS);
        }
        let given = self.init.iter().filter(|(atom, _)| atom.symbol == symbol);
        let given: FxHashSet<Args> = given.map(|(atom, _)| atom.args.clone()).collect();
        for mut index in 0..count {
            if self.must_stop() {
                return;
            }
            let digit = |objects: &&Vec<ObjectId>| {
                let object = objects[index % objects.len()];
                index /= objects.len();
                object
            };
            let args: Args = choices.iter().map(digit).collect();
            if !given.contains(&args) {
                self.init.push((GroundAtom { symbol, args }, value));
            }
        }
    }

    fn overflow(&self, place: String, limit: usize) {
        self.fail(ProblemError::TooLarge {
            place,
            limit: limit as u64,
        });
    }

    fn fail(&self, error: ProblemError) {
        self.error.get_or_init(|| error);
    }

    fn domain(&self) -> &Domain {
        &self.objects.decoded.domain
    }

    fn list(&mut self, objects: &mut dyn Iterator<Item = Held>) {
        for object in objects {
            let Held::Listed(ty, object) = object else {
                continue;
            };
            if self.members[ty as usize].len() == MAX_OBJECTS {
                let place = format!("the list of `{}`", self.objects.type_name(ty));
                return self.overflow(place, MAX_OBJECTS);
            }
            if self.must_stop() {
                return;
            }
            let added = match self.objects.import {
                None => (self.objects.add(ty, object)).map(|id| self.members[ty as usize].push(id)),
                Some(_) => self.objects.add_name(ty, object, &mut self.members),
            };
            if let Err(error) = added {
                return self.fail(error);
            }
        }
    }

    pub fn supply<T: ?Sized>(&mut self, ty: &GivenType<T>, value: impl IntoGiven<T>) {
        self.objects.givens.supply(ty, value.into_given());
    }

    pub(super) fn known_objects(&self) -> &Objects {
        &self.objects
    }

    /// The objects that a quantifier ranges over.
    pub fn objects<T>(&self, ty: &ObjectType<T>) -> Vec<T> {
        self.members[ty.id as usize]
            .iter()
            .map(|&id| self.objects.copy(ty, id))
            .collect()
    }

    #[inline(never)]
    pub fn fact<K: Stated>(&mut self, fact: Mention<K>) {
        self.state(fact.operand, Value::Truth(true));
    }

    #[inline(never)]
    pub fn give<K: HasValue, Way>(
        &mut self,
        state: Mention<K>,
        value: impl ValueOf<K, K::Value, Way>,
    ) {
        let Operand::State(symbol, _) = state.operand else {
            unreachable!("only state has the type of state")
        };
        let symbol = self.domain().symbol(symbol);
        let value = match value.value_of(&state.kind) {
            Operand::Number(number) if let Number::Constant(value) = *number => match symbol.kind {
                SymbolKind::Real => Value::Real(value.into()),
                _ => Value::Number(value),
            },
            Operand::Real(value) => {
                Value::Real(self.real(value, &format_args!("`{}`", symbol.name)))
            }
            other => Value::Object(self.id(&other)),
        };
        self.state(state.operand, value);
    }

    #[inline(never)]
    pub fn wish(&mut self, condition: Condition, worth: Result<Value, ProblemError>) {
        self.goal_parts.update(|parts| parts + 1);
        match worth {
            Ok(worth) => self.wishes.push(Wish::new(condition, worth)),
            Err(error) => self.fail(error),
        }
    }

    pub fn metric<Way>(&mut self, is_maximized: bool, number: impl Beside<Mention<AFormula>, Way>) {
        let formula = self.as_number(number.beside());
        let import = self.objects.import.as_mut();
        import
            .expect("only an imported domain takes a metric")
            .metric = Some((is_maximized, formula));
    }

    fn real(&self, value: f64, place: &dyn Display) -> Real {
        finite(value, place).unwrap_or_else(|error| {
            self.fail(error);
            Real::default()
        })
    }

    fn state(&mut self, state: Operand, value: Value) {
        let (symbol, args) = into_state(state);
        let args = args.iter().map(|arg| self.id(arg)).collect();
        let atom = GroundAtom { symbol, args };
        match self.timetable.now {
            Some(time) => self.timetable.writes.push((time, atom, value)),
            None => self.init.push((atom, value)),
        }
    }

    fn id(&self, object: &Operand) -> ObjectId {
        let Operand::Object(object) = object else {
            unreachable!("`init` cannot read state")
        };
        self.objects.id(object.part()).unwrap_or_else(|error| {
            self.fail(error);
            0
        })
    }

    #[inline(never)]
    pub fn holds<K: Truthful>(&self, fact: Mention<K>) -> Condition {
        self.condition(fact.operand)
    }

    /// A term of a sum, and whether it is an `f64`.
    pub fn term<Way>(&self, number: impl Beside<Mention<AFormula>, Way>) -> (Number, bool) {
        let number = self.as_number(number.beside());
        let is_real = number.is_real(self.domain());
        (number, is_real)
    }

    #[inline(never)]
    pub fn compare<L, R, LeftWay, RightWay>(
        &self,
        comparison: Comparison,
        left: L,
        right: R,
    ) -> Condition
    where
        L: Beside<R, LeftWay>,
        R: Beside<L, RightWay>,
    {
        self.compared(comparison, [left.beside(), right.beside()])
    }

    #[inline(never)]
    pub fn arithmetic<L, R, LeftWay, RightWay>(
        &self,
        operation: Arithmetic,
        left: L,
        right: R,
    ) -> Mention<AFormula>
    where
        L: Beside<R, LeftWay>,
        R: Beside<L, RightWay>,
    {
        self.combined(operation, [left.beside(), right.beside()])
            .into()
    }

    pub fn abs<Way>(&self, number: impl Beside<Mention<AFormula>, Way>) -> Mention<AFormula> {
        Number::Abs(self.as_number(number.beside()).into()).into()
    }
}

fn into_state(operand: Operand) -> (SymbolId, Vec<Operand>) {
    let Operand::State(symbol, args) = operand else {
        unreachable!("only state has the type of state")
    };
    (symbol, args)
}
