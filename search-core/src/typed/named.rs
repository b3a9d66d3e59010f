//! The generated enums, seen as a name and some arguments.

use std::fmt::{self, Debug, Formatter};
use std::hash::{Hash, Hasher};

use smallvec::SmallVec;

use search_model::codec::Module;

use super::object::Erased;
use super::objects::{Bindings, Objects};
use super::schema::Schema;
use super::tasks::Hierarchy;
use crate::model::{Args, Extent, ObjectId, Step, StepRef, TypeId, Variable};
use crate::{ProblemError, Situation};

/// The `Fact` enum of a domain. Goals and state are tied to their domain by it. Only
/// [`ops!`](crate::ops) implements it.
pub trait Vocabulary:
    Named + Assembled + Clone + Eq + Hash + Debug + fmt::Display + Send + Sync + 'static
{
    /// Names a number or an object-valued state.
    #[doc(hidden)]
    type Key: Named + Clone + Eq + Hash + fmt::Display + Send + Sync + 'static;
    /// The domain's `Task` enum, if it has tasks.
    type Task: Hierarchy;
    /// Likewise its `Method` enum.
    type Method: Hierarchy;
}

/// What the index of some [`Parts`] counts.
#[derive(Clone, Copy, PartialEq, Eq)]
#[doc(hidden)]
pub enum Family {
    State,
    Action,
    Task,
    /// The variants of `Method`.
    Method,
}

/// A value that can be taken apart.
#[doc(hidden)]
pub trait Named {
    const FAMILY: Family;

    fn schema() -> &'static Schema;

    fn parts(&self) -> Parts<'_>;

    fn display(&self, f: &mut Formatter<'_>) -> fmt::Result {
        self.parts()
            .display(Self::schema().decoded(), Self::FAMILY, f)
    }

    fn debug(&self, f: &mut Formatter<'_>) -> fmt::Result {
        self.parts()
            .debug(Self::schema().decoded(), Self::FAMILY, f)
    }
}

/// A value that can be put together.
#[doc(hidden)]
pub trait Assembled {
    fn assemble(index: u32, bindings: Bindings<'_>) -> Self;
}

#[cold]
#[doc(hidden)]
pub fn no_such_variant() -> ! {
    panic!("this step or atom belongs to another domain")
}

/// An operator or a symbol, with its arguments.
#[derive(PartialEq, Hash)]
#[doc(hidden)]
pub struct Parts<'a> {
    pub(super) index: u32,
    pub(super) args: SmallVec<[Part<'a>; 4]>,
}

/// An argument.
#[derive(Clone, Copy)]
#[doc(hidden)]
pub enum Part<'a> {
    Variant(ObjectId),
    Integer(i64),
    Listed(TypeId, &'a dyn Erased),
}

impl PartialEq for Part<'_> {
    fn eq(&self, other: &Self) -> bool {
        match (*self, *other) {
            (Self::Variant(one), Self::Variant(other)) => one == other,
            (Self::Integer(one), Self::Integer(other)) => one == other,
            (Self::Listed(_, one), Self::Listed(_, other)) => one.equals(other),
            _ => false,
        }
    }
}

impl Hash for Part<'_> {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        match *self {
            Self::Variant(id) => hasher.write_u32(id),
            Self::Integer(value) => hasher.write_i64(value),
            Self::Listed(_, object) => hasher.write_u64(object.fingerprint()),
        }
    }
}

impl Part<'_> {
    /// As `Debug` shows the user's own value.
    pub(super) fn shown(self, decoded: &Module) -> impl Debug {
        fmt::from_fn(move |f| match self {
            Self::Variant(id) => f.write_str(&decoded.variants[id as usize]),
            Self::Integer(value) => Debug::fmt(&value, f),
            Self::Listed(_, object) => object.fmt(f),
        })
    }
}

#[doc(hidden)]
impl<'a> Parts<'a> {
    pub fn new(index: u32, args: &[Part<'a>]) -> Self {
        Self {
            index,
            args: SmallVec::from_slice(args),
        }
    }

    /// The arguments that are of one Rust type. `search-bevy` finds an action's entities with it.
    pub fn objects<T: 'static>(self) -> impl Iterator<Item = &'a T> {
        self.args.into_iter().filter_map(|part| match part {
            Part::Listed(_, object) => (object as &dyn std::any::Any).downcast_ref(),
            Part::Variant(_) | Part::Integer(_) => None,
        })
    }

    /// What it is called in the macros and in Rust, and its named fields.
    fn declaration<'m>(
        &self,
        decoded: &'m Module,
        family: Family,
    ) -> (&'m str, &'m str, &'m [Variable]) {
        let (domain, index) = (&decoded.domain, self.index as usize);
        match family {
            Family::State => (&domain.symbols[index].name, &decoded.facts[index], &[]),
            Family::Action => {
                let operator = &domain.operators[index];
                (&operator.name, &decoded.actions[index], &operator.params)
            }
            Family::Task => (
                &domain.tasks[index].name,
                &decoded.tasks[index],
                &domain.tasks[index].params,
            ),
            Family::Method => {
                let (variant, (task, method)) = &decoded.methods[index];
                let task = &domain.tasks[*task as usize];
                let method = &task.methods[*method as usize];
                (&method.name, variant, &method.params[task.params.len()..])
            }
        }
    }

    /// As the macros spell it: `stack(A, B)`.
    fn display(&self, decoded: &Module, family: Family, f: &mut Formatter<'_>) -> fmt::Result {
        let args = (self.args.iter()).map(|arg| format!("{:?}", arg.shown(decoded)));
        f.pad(&crate::model::applied(
            self.declaration(decoded, family).0,
            args,
        ))
    }

    /// As `#[derive(Debug)]` would: `Stack { block: A, to: B }`.
    fn debug(&self, decoded: &Module, family: Family, f: &mut Formatter<'_>) -> fmt::Result {
        let (_, name, params) = self.declaration(decoded, family);
        if family != Family::State {
            let mut variant = f.debug_struct(name);
            for (param, arg) in params.iter().zip(&self.args) {
                variant.field(&param.name, &arg.shown(decoded));
            }
            return variant.finish();
        }
        let mut variant = f.debug_tuple(name);
        for arg in &self.args {
            variant.field(&arg.shown(decoded));
        }
        variant.finish()
    }
}

#[inline]
#[doc(hidden)]
pub fn action<A: Assembled>(situation: &Situation, step: StepRef<'_>) -> A {
    A::assemble(
        step.operator,
        Bindings {
            objects: Objects::of(situation.instance()),
            args: step.args,
        },
    )
}

#[doc(hidden)]
pub fn step(situation: &Situation, action: &Parts<'_>) -> Result<Step, ProblemError> {
    let objects = Objects::of(situation.instance());
    let params = &objects.decoded.domain.operators[action.index as usize].params;
    Ok(Step {
        operator: action.index,
        args: bindings_of(objects, params, action)?,
    })
}

/// What some parameters are bound to by the arguments of an action or a task.
#[inline]
pub(super) fn bindings_of(
    objects: &Objects,
    params: &[Variable],
    call: &Parts<'_>,
) -> Result<Args, ProblemError> {
    let mut args = Args::new();
    for (param, &arg) in params.iter().zip(&call.args) {
        args.push(match (param.extent, arg) {
            (Extent::Integers { first, count }, Part::Integer(value)) => {
                let offset = value
                    .checked_sub(first)
                    .and_then(|offset| u32::try_from(offset).ok());
                let out_of_range = || ProblemError::OutOfRange {
                    parameter: param.name.clone(),
                    value,
                };
                offset
                    .filter(|&offset| offset < count)
                    .ok_or_else(out_of_range)?
            }
            _ => objects.id(arg)?,
        });
    }
    Ok(args)
}
