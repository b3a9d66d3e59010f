//! The layer between the user's own types and the untyped model.
//!
//! What the macros generate is thin: it hands this module constant data and the user's values, and
//! code that is compiled once does the rest.

#[doc(hidden)]
mod builder;
#[doc(hidden)]
mod candidates;
mod edit;
#[doc(hidden)]
mod given;
mod goal;
mod imported;
#[doc(hidden)]
mod junction;
mod macros;
#[doc(hidden)]
mod mention;
mod named;
mod object;
#[doc(hidden)]
mod objects;
#[doc(hidden)]
mod reals;
#[doc(hidden)]
mod schema;
#[cfg(feature = "serde")]
mod stored;
#[doc(hidden)]
mod summary;
mod tasks;
mod valued;
mod worth;

pub use edit::Typed;
pub use goal::Goal;
pub use imported::NameOf;
pub use named::Vocabulary;
pub use object::{IntoObject, Object};
#[cfg(feature = "serde")]
pub use stored::StoredPlan;
pub use tasks::{Hierarchical, Hierarchy};
pub use valued::{StateNumber, StateObject, Valued};
pub use worth::Worth;

/// What generated code uses. None of it is a stable interface.
#[doc(hidden)]
pub mod __private {
    pub use search_macros::{ops, problem};
    #[cfg(feature = "serde")]
    pub use serde;

    pub use super::builder::{AsTime, Builder, Call, Fill, Lent, Statement, apart, integers};
    pub use super::candidates::{Offer, Range};
    pub use super::given::{GivenType, given};
    #[cfg(feature = "pddl")]
    pub use super::imported::load;
    pub use super::imported::{File, Kind, Name, NameOf, total_time};
    pub use super::junction::{Junction, Total, not, truth};
    pub use super::mention::{
        ADerivedFact, AFact, AFormula, ANumber, AReal, Amount, AnObject, Argument, Mention,
        MirroredEquality, Operand, RustEquality, Sides,
    };
    pub use super::named::{
        Assembled, Family, Named, Part, Parts, Vocabulary, action, no_such_variant, step,
    };
    pub use super::object::{ObjectType, listed, named};
    pub use super::objects::Bindings;
    pub use super::reals::{Beside, IntoReal, unary};
    pub use super::schema::{Block, Schema};
    pub use super::summary::{Chains, TypeSummary};
    pub use super::tasks::{Hierarchy, NoTask};
    pub use super::valued::number;
    pub use super::worth::worth;
    pub use crate::__name_traits as name_traits;
    pub use crate::api::plan_cost::cost_of;
    pub use crate::model::{Arithmetic, Comparison, Unary};
    pub use crate::{__problem_traits as problem_traits, __traits_from_parts as traits_from_parts};

    pub type Space = Box<dyn crate::search::PackedSpace<crate::State>>;

    #[inline]
    pub fn space<C: crate::PlanCost>(situation: &crate::Situation) -> Option<Space> {
        situation.space(crate::api::plan_cost::is_real::<C>())
    }
}
