//! The numbers that a step can cost.

use super::Invalid;
use std::fmt::{Debug, Display};

/// The cost of a step or a path: any primitive integer or float. The trait is sealed.
///
/// A negative or NaN cost ends a search with [`NoPlan::Invalid`](super::NoPlan::Invalid). So does a
/// total that the type cannot hold, if the answer depends on that path. Nothing wraps.
///
/// ```
/// # use search_core::prelude::*;
/// let line = |goal| FnProblem::new(0, |&n: &u32| [((), n + 1, 100u8)], move |&n| n == goal);
/// assert_eq!(Search::uniform_cost().run(&line(2))?.cost(), 200);
/// assert_eq!(Search::uniform_cost().run(&line(3)), Err(Invalid::CostOverflow.into()));
/// # Ok::<(), NoPlan>(())
/// ```
#[diagnostic::on_unimplemented(note = "a cost is a primitive integer or float")]
pub trait Cost: Arithmetic + Copy + PartialOrd + Debug + Display + Send + Sync + 'static {}

/// What the loops need of a cost. Unnameable outside the crate, which seals [`Cost`].
///
/// Every method but `validated` takes values that are neither negative nor NaN.
pub trait Arithmetic: Default {
    /// An integer that sorts as the cost does.
    type Key: Ord + Copy + Default + Into<u128> + Debug + Send + Sync;
    const ZERO: Self;
    /// Where a saturating sum ends up: the greatest integer, or infinity.
    const CEILING: Self;
    const IS_FLOAT: bool;

    fn validated(self) -> Result<Self, BadCost>;
    fn plus(self, other: Self) -> Result<Self, BadCost>;
    fn plus_saturating(self, other: Self) -> Self;
    /// The sum, if it is less than the ceiling.
    fn plus_below_ceiling(self, other: Self) -> Option<Self>;
    /// The difference, or zero if `other` is larger.
    fn excess_over(self, other: Self) -> Self;
    fn scaled(self, weight: f64) -> Self;
    fn is_unbounded(&self) -> bool;
    fn key(self) -> Self::Key;
    /// The inverse of `key`.
    fn from_key(key: u128) -> Self;
    /// The value of an integer that fits in 32 bits.
    fn narrow(self) -> Option<u32>;
    /// The inverse of `narrow`.
    fn widen(narrow: u32) -> Self;
    /// Sorts as the cost does, but may merge neighbours. Serves to break ties.
    fn coarse(self) -> u32;
}

/// The arithmetic kinds of [`Invalid`]. Having no destructor, it is free to pass around in a hot loop.
#[derive(Clone, Copy, Debug)]
pub enum BadCost {
    Overflow,
    Negative,
    Nan,
}

impl From<BadCost> for Invalid {
    #[inline]
    fn from(fault: BadCost) -> Self {
        match fault {
            BadCost::Overflow => Self::CostOverflow,
            BadCost::Negative => Self::NegativeCost,
            BadCost::Nan => Self::NanCost,
        }
    }
}

macro_rules! integer_costs {
    ($($integer:ty => $key:ty),*) => {$(
        impl Cost for $integer {}

        impl Arithmetic for $integer {
            type Key = $key;
            const ZERO: Self = 0;
            const CEILING: Self = Self::MAX;
            const IS_FLOAT: bool = false;

            #[inline]
            fn validated(self) -> Result<Self, BadCost> {
                if self < Self::ZERO { Err(BadCost::Negative) } else { Ok(self) }
            }
            #[inline]
            fn plus(self, other: Self) -> Result<Self, BadCost> {
                self.checked_add(other).ok_or(BadCost::Overflow)
            }
            #[inline]
            fn plus_saturating(self, other: Self) -> Self {
                self.saturating_add(other)
            }
            #[inline]
            fn plus_below_ceiling(self, other: Self) -> Option<Self> {
                (other < Self::MAX - self).then(|| self + other)
            }
            #[inline]
            fn excess_over(self, other: Self) -> Self {
                self.max(other) - other
            }
            #[inline]
            fn scaled(self, weight: f64) -> Self {
                (self as f64 * weight) as Self
            }
            #[inline]
            fn is_unbounded(&self) -> bool {
                false
            }
            #[inline]
            fn key(self) -> $key {
                self as $key
            }
            #[inline]
            fn from_key(key: u128) -> Self {
                key as Self
            }
            #[inline]
            fn narrow(self) -> Option<u32> {
                u32::try_from(self).ok()
            }
            #[inline]
            fn widen(narrow: u32) -> Self {
                narrow as Self
            }
            #[inline]
            fn coarse(self) -> u32 {
                self.narrow().unwrap_or(u32::MAX)
            }
        }
    )*};
}

macro_rules! float_costs {
    ($($float:ty => $bits:ty),*) => {$(
        impl Cost for $float {}

        impl Arithmetic for $float {
            type Key = $bits;
            const ZERO: Self = 0.0;
            const CEILING: Self = Self::INFINITY;
            const IS_FLOAT: bool = true;

            #[inline]
            fn validated(self) -> Result<Self, BadCost> {
                if self >= 0.0 {
                    Ok(self)
                } else if self.is_nan() {
                    Err(BadCost::Nan)
                } else {
                    Err(BadCost::Negative)
                }
            }
            #[inline]
            fn plus(self, other: Self) -> Result<Self, BadCost> {
                let sum = self + other;
                if sum.is_unbounded() { Err(BadCost::Overflow) } else { Ok(sum) }
            }
            #[inline]
            fn plus_saturating(self, other: Self) -> Self {
                self + other
            }
            #[inline]
            fn plus_below_ceiling(self, other: Self) -> Option<Self> {
                Some(self + other).filter(|&sum| sum < Self::INFINITY)
            }
            #[inline]
            fn excess_over(self, other: Self) -> Self {
                (self - other).max(0.0)
            }
            #[inline]
            fn scaled(self, weight: f64) -> Self {
                (f64::from(self) * weight) as Self
            }
            #[inline]
            fn is_unbounded(&self) -> bool {
                *self == Self::INFINITY
            }
            #[inline]
            fn key(self) -> $bits {
                // `abs` makes -0.0 sort as 0.0.
                self.abs().to_bits()
            }
            #[inline]
            fn from_key(key: u128) -> Self {
                <$float>::from_bits(key as $bits)
            }
            #[inline]
            fn narrow(self) -> Option<u32> {
                None
            }
            #[inline]
            fn widen(narrow: u32) -> Self {
                narrow as Self
            }
            #[inline]
            fn coarse(self) -> u32 {
                (self as f32).key()
            }
        }
    )*};
}

integer_costs!(u8 => u8, u16 => u16, u32 => u32, u64 => u64, u128 => u128, usize => u64);
integer_costs!(i8 => u8, i16 => u16, i32 => u32, i64 => u64, i128 => u128, isize => u64);
float_costs!(f32 => u32, f64 => u64);
