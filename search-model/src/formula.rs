//! Conditions, numbers and effects.
//!
//! These enums are exhaustive, so that the compiler lists each `match` in the planner that a new
//! construct must extend.

use std::fmt;

use super::{ObjectId, Real, Slot, SymbolId, Unary, Variable};

/// An argument.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Term {
    /// A variable in scope.
    Variable(Slot),
    /// A fixed object.
    Object(ObjectId),
}

/// A symbol with its arguments, such as `on(block, A)`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Atom {
    /// The state declaration.
    pub symbol: SymbolId,
    /// Its arguments, which are objects.
    pub args: Vec<Term>,
}

/// A `{ rust }` block, which [`Host::call`](super::Host::call) runs.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct RustCall {
    /// Which of the domain's blocks it is.
    pub block: u32,
    /// The variables whose bindings it is given.
    pub args: Vec<Slot>,
    /// Its source text, for messages.
    pub source: String,
    /// Whether it gives an `f64`.
    pub gives_real: bool,
    /// Whether it is the `{ … }` of `x: T in { … }`. Then the last of `args` is `x`, and the call is
    /// true if that is among the [candidates](super::Host::candidates) for the others.
    pub gives_candidates: bool,
}

impl RustCall {
    /// A call of one of the domain's blocks.
    ///
    /// ```
    /// # use search_core::model::*;
    /// let is_even = Condition::Rust(RustCall::new(0, vec![0], "n % 2 == 0"));
    /// ```
    pub fn new(block: u32, args: Vec<Slot>, source: impl Into<String>) -> Self {
        Self {
            block,
            args,
            source: source.into(),
            gives_real: false,
            gives_candidates: false,
        }
    }

    /// If it lists a variable's candidates: that variable, and the earlier ones that it reads.
    #[doc(hidden)]
    #[inline]
    pub fn listing(&self) -> Option<(Slot, &[Slot])> {
        let (&listed, inputs) = self.args.split_last().filter(|_| self.gives_candidates)?;
        Some((listed, inputs))
    }
}

/// Something true or false of a state.
///
/// It is read left to right, and over objects in the order of their ids, only as far as is needed
/// to know the answer.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Condition {
    /// A stated or derived fact holds.
    Fact(Atom),
    /// An object-valued state has this value.
    Is(Atom, Term),
    /// Two arguments are the same object.
    Same(Term, Term),
    /// Two numbers of one kind compare so.
    Compare(Comparison, Box<Number>, Box<Number>),
    /// The opposite.
    Not(Box<Condition>),
    /// Every part holds. True if there are none.
    And(Vec<Condition>),
    /// Some part holds. False if there are none.
    Or(Vec<Condition>),
    /// It holds for every binding. A filter `f` makes the body `Or([Not(f), body])`.
    All(Vec<Variable>, Box<Condition>),
    /// It holds for some binding. A filter `f` makes the body `And([f, body])`.
    Any(Vec<Variable>, Box<Condition>),
    /// The block gives `true`.
    Rust(RustCall),
}

impl Condition {
    /// The condition that always holds.
    pub const TRUE: Self = Self::And(Vec::new());
}

impl std::ops::Not for Condition {
    type Output = Self;

    fn not(self) -> Self {
        match self {
            Self::Not(inner) => *inner,
            other => Self::Not(Box::new(other)),
        }
    }
}

/// An `i64` or an `f64` read from a state.
///
/// Each place wants one kind, and nothing is converted but by [`Unary`].
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Number {
    /// An `i64` literal.
    Constant(i64),
    /// An `f64` literal.
    Real(Real),
    /// A variable that ranges over integers.
    Variable {
        /// The variable.
        slot: Slot,
        /// The start of its range, to which its binding is added.
        first: i64,
    },
    /// A state number.
    State(Atom),
    /// Checked arithmetic. `-x` is `0 - x`.
    Binary(Arithmetic, Box<Number>, Box<Number>),
    /// The absolute value.
    Abs(Box<Number>),
    /// A conversion, or a square root.
    Unary(Unary, Box<Number>),
    /// The sum of a number over the bindings that satisfy a condition; `count` sums 1. One of
    /// `i64`s overflows only if the total does, and `f64`s are added in the order of the bindings.
    /// With no variables it is "the number if, else 0".
    Sum(Vec<Variable>, Box<Condition>, Box<Number>),
    /// What the block gives.
    Rust(RustCall),
}

impl Number {
    /// The result of an operation on two numbers.
    ///
    /// ```
    /// # use search_core::model::*;
    /// let six = Number::binary(Arithmetic::Multiply, Number::Constant(2), Number::Constant(3));
    /// ```
    pub fn binary(operation: Arithmetic, left: Self, right: Self) -> Self {
        Self::Binary(operation, left.into(), right.into())
    }
}

/// A change to the state.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Effect {
    /// Makes a fact true, even if the step also deletes it.
    Add(Atom),
    /// Makes a fact false.
    Delete(Atom),
    /// Sets an object-valued state. Two different values in one step are an error.
    Assign(Atom, Term),
    /// Changes a number. A step's increases and decreases of one number count as one write of
    /// their exact total, and writes that leave different values are an error. To an `f64` they
    /// are added in turn, from the most negative up.
    Update(Atom, Update, Number),
    /// The first effects if the condition holds, and the second otherwise.
    If(Condition, Vec<Effect>, Vec<Effect>),
    /// The effects for every binding. A filter is an [`Effect::If`] inside.
    For(Vec<Variable>, Vec<Effect>),
}

/// How an [`Effect::Update`] changes its number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Update {
    /// `=`
    Set,
    /// `+=`
    Increase,
    /// `-=`
    Decrease,
    /// `+=` on an `f64`
    RealIncrease,
    /// `-=` on an `f64`
    RealDecrease,
}

impl Update {
    /// The update with the same sign that works on `f64`s.
    #[doc(hidden)]
    #[must_use]
    pub fn on_reals(self) -> Self {
        match self {
            Self::Increase => Self::RealIncrease,
            Self::Decrease => Self::RealDecrease,
            other => other,
        }
    }

    /// The update with the same sign that works on `i64`s.
    #[doc(hidden)]
    #[must_use]
    pub fn on_integers(self) -> Self {
        match self {
            Self::RealIncrease => Self::Increase,
            Self::RealDecrease => Self::Decrease,
            other => other,
        }
    }
}

/// A relation between two numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Comparison {
    /// `==`
    Equal,
    /// `!=`
    NotEqual,
    /// `<`
    Less,
    /// `<=`
    AtMost,
    /// `>`
    Greater,
    /// `>=`
    AtLeast,
}

impl Comparison {
    /// Each relation with its sign in the macros, in the order of the variants.
    #[doc(hidden)]
    pub const SIGNS: [(&str, Self); 6] = [
        ("==", Self::Equal),
        ("!=", Self::NotEqual),
        ("<", Self::Less),
        ("<=", Self::AtMost),
        (">", Self::Greater),
        (">=", Self::AtLeast),
    ];

    /// Its sign in the macros.
    #[doc(hidden)]
    pub fn sign(self) -> &'static str {
        Self::SIGNS[self as usize].0
    }

    /// Whether `left` stands in this relation to `right`.
    #[inline]
    pub fn holds(self, left: i64, right: i64) -> bool {
        match self {
            Self::Equal => left == right,
            Self::NotEqual => left != right,
            Self::Less => left < right,
            Self::AtMost => left <= right,
            Self::Greater => left > right,
            Self::AtLeast => left >= right,
        }
    }

    /// The relation that holds exactly when this one does not.
    #[must_use]
    #[inline]
    pub fn negated(self) -> Self {
        match self {
            Self::Equal => Self::NotEqual,
            Self::NotEqual => Self::Equal,
            Self::Less => Self::AtLeast,
            Self::AtMost => Self::Greater,
            Self::Greater => Self::AtMost,
            Self::AtLeast => Self::Less,
        }
    }

    /// The same relation with its sides swapped.
    #[must_use]
    #[inline]
    pub fn mirrored(self) -> Self {
        match self {
            Self::Equal | Self::NotEqual => self,
            Self::Less => Self::Greater,
            Self::AtMost => Self::AtLeast,
            Self::Greater => Self::Less,
            Self::AtLeast => Self::AtMost,
        }
    }
}

/// An operation on two numbers. `Min` and `Max` serve both kinds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Arithmetic {
    /// `+`
    Add,
    /// `-`
    Subtract,
    /// `*`
    Multiply,
    /// `/`, rounding towards zero as Rust does.
    Divide,
    /// `%`, with the sign of the left side as in Rust.
    Remainder,
    /// `min`
    Min,
    /// `max`
    Max,
    /// `+` on `f64`s
    RealAdd,
    /// `-` on `f64`s
    RealSubtract,
    /// `*` on `f64`s
    RealMultiply,
    /// `/` on `f64`s
    RealDivide,
    /// `%` on `f64`s
    RealRemainder,
}

impl Arithmetic {
    /// The result. An `f64` is given by its [word](Real::word).
    ///
    /// # Errors
    /// Fails on an overflow, a division by zero, or a result that is not finite.
    #[inline]
    pub fn apply(self, left: i64, right: i64) -> Result<i64, ArithmeticError> {
        match self {
            Self::Divide | Self::Remainder if right == 0 => {
                return Err(ArithmeticError::DivisionByZero);
            }
            Self::Add => left.checked_add(right),
            Self::Subtract => left.checked_sub(right),
            Self::Multiply => left.checked_mul(right),
            Self::Divide => left.checked_div(right),
            Self::Remainder => left.checked_rem(right),
            Self::Min => Some(left.min(right)),
            Self::Max => Some(left.max(right)),
            Self::RealAdd
            | Self::RealSubtract
            | Self::RealMultiply
            | Self::RealDivide
            | Self::RealRemainder => return self.on_words(left, right),
        }
        .ok_or(ArithmeticError::Overflow)
    }
}

/// Why a number has no value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ArithmeticError {
    /// The result does not fit an `i64`.
    Overflow,
    /// The right side of `/` or `%` is 0.
    DivisionByZero,
    /// An `f64` is NaN or an infinity.
    NotFinite,
}

impl fmt::Display for ArithmeticError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Overflow => write!(f, "a number overflows"),
            Self::DivisionByZero => write!(f, "a number is divided by zero"),
            Self::NotFinite => write!(f, "a number is NaN or infinite"),
        }
    }
}

impl std::error::Error for ArithmeticError {}
