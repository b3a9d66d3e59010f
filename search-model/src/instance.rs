//! What `problem!` declares.

use std::sync::Arc;

use smallvec::SmallVec;

use super::{
    Atom, Condition, Deadline, Domain, Event, Extent, Method, ObjectId, Real, SymbolId, Term,
    Variable, Wish,
};

/// The bindings of some variables: object ids, or offsets into integer ranges.
pub type Args = SmallVec<[u32; 4]>;

/// A symbol applied to objects, such as `on(C, A)`.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct GroundAtom {
    /// The state declaration.
    pub symbol: SymbolId,
    /// Its arguments.
    pub args: Args,
}

impl From<&GroundAtom> for Atom {
    fn from(atom: &GroundAtom) -> Self {
        Self {
            symbol: atom.symbol,
            args: atom.args.iter().copied().map(Term::Object).collect(),
        }
    }
}

/// What a [`GroundAtom`] holds in a state.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Value {
    /// The truth of a fact.
    Truth(bool),
    /// The value of an `i64`.
    Number(i64),
    /// The value of an `f64`.
    Real(Real),
    /// The value of an object-valued state.
    Object(ObjectId),
}

impl Value {
    /// The value of a number, with an `f64` as its [word](Real::word).
    #[doc(hidden)]
    #[inline]
    pub fn word(self) -> Option<i64> {
        match self {
            Self::Number(number) => Some(number),
            Self::Real(real) => Some(real.word()),
            Self::Truth(_) | Self::Object(_) => None,
        }
    }

    /// The inverse of [`word`](Self::word).
    #[doc(hidden)]
    #[inline]
    pub fn from_word(word: i64, is_real: bool) -> Self {
        match is_real {
            true => Self::Real(Real::from_word(word)),
            false => Self::Number(word),
        }
    }
}

/// An operator with its parameters bound: one step of a plan.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Step {
    /// A position in [`Domain::operators`].
    pub operator: u32,
    /// The binding of each parameter.
    pub args: Args,
}

/// A borrowed [`Step`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct StepRef<'a> {
    /// A position in [`Domain::operators`].
    pub operator: u32,
    /// The binding of each parameter.
    pub args: &'a [u32],
}

impl From<StepRef<'_>> for Step {
    #[inline]
    fn from(step: StepRef<'_>) -> Self {
        Self {
            operator: step.operator,
            args: step.args.into(),
        }
    }
}

impl<'a> From<&'a Step> for StepRef<'a> {
    #[inline]
    fn from(step: &'a Step) -> Self {
        Self {
            operator: step.operator,
            args: &step.args,
        }
    }
}

/// The side of a problem that is not plain data: the user's objects and `{ rust }` blocks.
pub trait Host: std::any::Any + Send + Sync {
    /// How messages show an object. Two objects may look alike.
    fn object_name(&self, object: ObjectId) -> String;

    /// Runs a block on the bindings of [`RustCall::args`](super::RustCall::args). A `bool` is 0
    /// or 1. An `f64` is its [word](Real::word), or `i64::MAX` if it is not finite.
    fn call(&self, block: u32, args: &[u32]) -> i64;

    /// Runs a block that [gives candidates](super::RustCall::gives_candidates) on all of its
    /// arguments but the last. It fills the empty list `found` with the bindings of that one for
    /// which [`call`](Self::call) is true, in rising order and each once.
    ///
    /// # Panics
    /// Unless it is overridden, as it must be for a domain with such a block.
    fn candidates(&self, block: u32, args: &[u32], found: &mut Vec<u32>) {
        let _ = (args, found);
        unimplemented!("block {block} gives candidates, but this host lists none")
    }

    /// The host that the PDDL reader gave the problem, if this one has taken its place.
    #[doc(hidden)]
    fn replaced(&self) -> Option<&dyn Host> {
        None
    }

    /// Which of its own `objects` is the same as an object of another problem of the domain. Unless
    /// this is overridden, it is the first with the same name.
    fn counterpart(
        &self,
        other: &dyn Host,
        object: ObjectId,
        mut objects: &mut dyn Iterator<Item = ObjectId>,
    ) -> Option<ObjectId> {
        let name = other.object_name(object);
        Iterator::find(&mut objects, |&own| self.object_name(own) == name)
    }
}

/// A domain with its objects, start and goal.
#[derive(Clone)]
#[non_exhaustive]
pub struct Instance {
    /// The name of the struct or PDDL problem.
    pub name: String,
    /// Its domain.
    pub domain: Arc<Domain>,
    /// The objects of each type, in rising order. Types may overlap.
    pub members: Vec<Vec<ObjectId>>,
    /// The start state. Entries may repeat, and no entry is a false or derived fact.
    pub init: Vec<(GroundAtom, Value)>,
    /// The goal, which has no free variables.
    pub goal: Condition,
    /// What is to be done. Without it, any steps may be taken and the domain's tasks are ignored.
    pub tasks: Option<Arc<Method>>,
    /// What a plan pays for missing at its end.
    pub wishes: Vec<Wish>,
    /// What the world does by itself, in rising order of time, with one entry for each time.
    pub events: Vec<Event>,
    /// The parts of the goal that are due by a time.
    pub deadlines: Vec<Deadline>,
    /// The objects' names and the `{ rust }` blocks.
    pub host: Arc<dyn Host>,
}

impl Instance {
    /// A problem of `domain`.
    ///
    /// ```
    /// # use search_core::model::*;
    /// # use std::sync::Arc;
    /// struct Numbered;
    /// impl Host for Numbered {
    ///     fn object_name(&self, object: ObjectId) -> String { object.to_string() }
    ///     fn call(&self, _: u32, _: &[u32]) -> i64 { 0 }
    /// }
    /// let domain = Arc::new(Domain::new("void"));
    /// let idle = Instance::new("idle", domain, vec![], vec![], Condition::TRUE, Arc::new(Numbered));
    /// assert_eq!(idle.restated(vec![], !Condition::TRUE).name, "idle");
    /// ```
    pub fn new(
        name: impl Into<String>,
        domain: Arc<Domain>,
        members: Vec<Vec<ObjectId>>,
        init: Vec<(GroundAtom, Value)>,
        goal: Condition,
        host: Arc<dyn Host>,
    ) -> Self {
        Self {
            name: name.into(),
            domain,
            members,
            init,
            goal,
            tasks: None,
            wishes: Vec::new(),
            events: Vec::new(),
            deadlines: Vec::new(),
            host,
        }
    }

    /// The same problem with another start and goal. [`new`](Self::new) has an example.
    #[must_use]
    pub fn restated(&self, init: Vec<(GroundAtom, Value)>, goal: Condition) -> Self {
        Self {
            name: self.name.clone(),
            domain: Arc::clone(&self.domain),
            members: self.members.clone(),
            init,
            goal,
            tasks: self.tasks.clone(),
            wishes: self.wishes.clone(),
            events: self.events.clone(),
            deadlines: self.deadlines.clone(),
            host: Arc::clone(&self.host),
        }
    }

    /// Whether a variable over `extent` can be bound to `binding`.
    #[doc(hidden)]
    #[inline]
    pub fn admits(&self, extent: Extent, binding: u32) -> bool {
        match extent {
            Extent::Objects(ty) => match self.members[ty as usize][..] {
                [first, .., last]
                    if (last - first) as usize == self.members[ty as usize].len() - 1 =>
                {
                    (first..=last).contains(&binding)
                }
                ref members => members.binary_search(&binding).is_ok(),
            },
            Extent::Integers { count, .. } => binding < count,
        }
    }

    /// Every binding of a variable over `extent`, in order.
    #[inline]
    pub fn bindings(&self, extent: Extent) -> impl ExactSizeIterator<Item = u32> + Clone + use<'_> {
        let (members, count) = match extent {
            Extent::Objects(ty) => {
                let members = &self.members[ty as usize];
                (Some(members), members.len() as u32)
            }
            Extent::Integers { count, .. } => (None, count),
        };
        (0..count).map(move |at| members.map_or(at, |members| members[at as usize]))
    }

    /// The object or integer that a binding stands for, as text.
    #[doc(hidden)]
    pub fn binding_name(&self, extent: Extent, binding: u32) -> String {
        match extent {
            Extent::Objects(_) => self.host.object_name(binding),
            Extent::Integers { first, .. } => (first + i64::from(binding)).to_string(),
        }
    }

    /// A value as text.
    pub fn value_name(&self, value: Value) -> String {
        match value {
            Value::Truth(truth) => truth.to_string(),
            Value::Number(number) => number.to_string(),
            Value::Real(real) => real.to_string(),
            Value::Object(object) => self.host.object_name(object),
        }
    }

    /// What an atom holds as text, with a [scaled](crate::Symbol::scale) number as its decimal.
    #[doc(hidden)]
    pub fn held_name(&self, atom: &GroundAtom, value: Value) -> String {
        match (value, self.domain.symbol(atom.symbol).scale) {
            (Value::Number(units), scale @ 2..) => (units as f64 / scale as f64).to_string(),
            _ => self.value_name(value),
        }
    }

    /// An atom as text, such as `on(C, A)` or `fuel`.
    pub fn atom_name(&self, atom: &GroundAtom) -> String {
        let args = atom.args.iter().map(|&arg| self.host.object_name(arg));
        applied(&self.domain.symbol(atom.symbol).name, args)
    }

    /// A true fact or a value as text, such as `on(C, A)` or `fuel = 7`.
    #[doc(hidden)]
    pub fn entry_name(&self, atom: &GroundAtom, value: Value) -> String {
        match value {
            Value::Truth(_) => self.atom_name(atom),
            _ => format!("{} = {}", self.atom_name(atom), self.held_name(atom, value)),
        }
    }

    /// A step as text, such as `stack(A, B)` or `eat`.
    pub fn step_name(&self, step: &Step) -> String {
        let operator = &self.domain.operators[step.operator as usize];
        self.bound_name(&operator.name, &operator.params, &step.args)
    }

    /// A broken `never` with its arguments, as text.
    #[doc(hidden)]
    pub fn violation_name(&self, (constraint, args): &super::eval::Violation) -> String {
        let constraint = &self.domain.constraints[*constraint as usize];
        self.bound_name(&constraint.name, &constraint.params, args)
    }

    /// An operator or constraint with its parameters bound, as text.
    #[doc(hidden)]
    pub fn bound_name(&self, name: &str, params: &[Variable], args: &[u32]) -> String {
        let args = params.iter().zip(args);
        applied(
            name,
            args.map(|(param, &arg)| self.binding_name(param.extent, arg)),
        )
    }
}

impl std::fmt::Debug for Instance {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Instance")
            .field("name", &self.name)
            .field("domain", &self.domain)
            .field("members", &self.members)
            .field("init", &self.init)
            .field("goal", &self.goal)
            .field("tasks", &self.tasks)
            .field("wishes", &self.wishes)
            .field("events", &self.events)
            .field("deadlines", &self.deadlines)
            .finish_non_exhaustive()
    }
}

/// `name(a, b)`, or the bare name if there are no arguments.
#[doc(hidden)]
pub fn applied(name: &str, args: impl Iterator<Item = String>) -> String {
    let args: Vec<String> = args.collect();
    if args.is_empty() {
        name.to_owned()
    } else {
        format!("{name}({})", args.join(", "))
    }
}
