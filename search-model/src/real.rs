//! `f64`s, held as the integers that sort as they do.
//!
//! So a comparison, `min`, `max`, `abs` and a range of values mean the same for both kinds of
//! number, and only arithmetic has to know the difference.

use std::fmt;

use crate::{Arithmetic, ArithmeticError};

/// In PDDL, two `f64`s that differ by no more than this are equal, so that rounding does not show.
pub const SLACK: f64 = 1e-9;

/// The word for a value. `0.0` and `-0.0` are both 0.
#[inline]
pub fn encode(value: f64) -> i64 {
    let size = value.abs().to_bits() as i64;
    if value < 0.0 { -size } else { size }
}

/// The value of a word. One beyond those of the finite values gives an infinity.
#[inline]
pub fn decode(word: i64) -> f64 {
    let size = f64::from_bits(word.unsigned_abs().min(f64::INFINITY.to_bits()));
    if word < 0 { -size } else { size }
}

/// The word for a result, unless that is NaN or an infinity.
#[inline]
pub fn finite(value: f64) -> Result<i64, ArithmeticError> {
    (value.is_finite().then(|| encode(value))).ok_or(ArithmeticError::NotFinite)
}

/// A finite `f64`. `0.0` and `-0.0` are one value.
///
/// ```
/// # use search_core::model::*;
/// assert_eq!(Real::new(-0.0), Real::new(0.0));
/// assert_eq!(Real::new(2.5).map(Real::get), Some(2.5));
/// assert_eq!(Real::new(f64::NAN), None);
/// ```
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Real(i64);

impl Real {
    /// Gives `None` for NaN and the infinities.
    pub fn new(value: f64) -> Option<Self> {
        finite(value).ok().map(Self)
    }

    /// The value.
    pub fn get(self) -> f64 {
        decode(self.0)
    }

    /// The integer that stands for it in [`Arithmetic::apply`] and [`Host::call`](crate::Host::call).
    /// Words sort as their values do.
    pub fn word(self) -> i64 {
        self.0
    }

    /// The inverse of [`word`](Self::word). A word that no value has gives the nearest value.
    pub fn from_word(word: i64) -> Self {
        let most = encode(f64::MAX);
        Self(word.clamp(-most, most))
    }
}

/// The nearest value, as with `as f64`.
impl From<i64> for Real {
    fn from(integer: i64) -> Self {
        Self(encode(integer as f64))
    }
}

/// Always with a point or an exponent, as a literal is written.
impl fmt::Display for Real {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(&self.get(), f)
    }
}

impl fmt::Debug for Real {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

/// A function of one number that takes or gives an `f64`. None ever falls as its argument rises.
///
/// ```
/// # use search_core::model::*;
/// assert_eq!(Unary::Ceil.apply(Real::new(2.1).unwrap().word()), Ok(3));
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Unary {
    /// From an `i64` to the nearest `f64`.
    ToReal,
    /// From an `f64` down to an `i64`.
    Floor,
    /// From an `f64` up to an `i64`.
    Ceil,
    /// From an `f64` to the nearest `i64`, with halves away from 0.
    Round,
    /// The square root of an `f64`.
    Sqrt,
}

impl Unary {
    /// Those that the macros name.
    #[doc(hidden)]
    pub const NAMED: [(&str, Self); 4] = [
        ("floor", Self::Floor),
        ("ceil", Self::Ceil),
        ("round", Self::Round),
        ("sqrt", Self::Sqrt),
    ];

    pub(crate) fn name(self) -> Option<&'static str> {
        let found = Self::NAMED.iter().find(|(_, function)| *function == self);
        found.map(|&(name, _)| name)
    }

    /// Whether the result is an `f64`.
    pub fn gives_real(self) -> bool {
        matches!(self, Self::ToReal | Self::Sqrt)
    }

    /// The result, where an `f64` is given by its [word](Real::word).
    ///
    /// # Errors
    /// Fails on a result that does not fit an `i64`, and on the root of a negative number.
    pub fn apply(self, argument: i64) -> Result<i64, ArithmeticError> {
        let whole = match self {
            Self::ToReal => return Ok(Real::from(argument).word()),
            Self::Sqrt => return finite(decode(argument).sqrt()),
            Self::Floor => decode(argument).floor(),
            Self::Ceil => decode(argument).ceil(),
            Self::Round => decode(argument).round(),
        };
        i64::try_from(whole as i128).map_err(|_| ArithmeticError::Overflow)
    }
}

impl Arithmetic {
    /// Each operation on `i64`s that has a twin for `f64`s.
    const TWINS: [(Self, Self); 5] = [
        (Self::Add, Self::RealAdd),
        (Self::Subtract, Self::RealSubtract),
        (Self::Multiply, Self::RealMultiply),
        (Self::Divide, Self::RealDivide),
        (Self::Remainder, Self::RealRemainder),
    ];

    /// The operation with the same sign that works on `f64`s.
    #[doc(hidden)]
    #[must_use]
    pub fn on_reals(self) -> Self {
        let twins = Self::TWINS.into_iter().find(|twins| twins.0 == self);
        twins.map_or(self, |twins| twins.1)
    }

    /// The operation with the same sign that works on `i64`s.
    #[doc(hidden)]
    #[must_use]
    pub fn on_integers(self) -> Self {
        let twins = Self::TWINS.into_iter().find(|twins| twins.1 == self);
        twins.map_or(self, |twins| twins.0)
    }

    /// Whether it works on `f64`s alone.
    #[doc(hidden)]
    #[inline]
    pub fn is_real(self) -> bool {
        use Arithmetic::{RealAdd, RealDivide, RealMultiply, RealRemainder, RealSubtract};
        matches!(
            self,
            RealAdd | RealSubtract | RealMultiply | RealDivide | RealRemainder
        )
    }

    /// Rust's own result of the operation with this sign.
    #[doc(hidden)]
    #[inline]
    pub fn on_floats(self, left: f64, right: f64) -> f64 {
        match self {
            Self::Add | Self::RealAdd => left + right,
            Self::Subtract | Self::RealSubtract => left - right,
            Self::Multiply | Self::RealMultiply => left * right,
            Self::Divide | Self::RealDivide => left / right,
            Self::Remainder | Self::RealRemainder => left % right,
            Self::Min => left.min(right),
            Self::Max => left.max(right),
        }
    }

    /// Kept out of line, so that the code for integers stays as small as without it.
    #[inline(never)]
    pub(crate) fn on_words(self, left: i64, right: i64) -> Result<i64, ArithmeticError> {
        if right == 0 && matches!(self, Self::RealDivide | Self::RealRemainder) {
            return Err(ArithmeticError::DivisionByZero);
        }
        finite(self.on_floats(decode(left), decode(right)))
    }
}
