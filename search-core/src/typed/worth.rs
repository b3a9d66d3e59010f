//! What may stand for the worth of a wish.

use super::reals::{AsItIs, IntoReal, finite};
use crate::ProblemError;
use crate::model::Value;

/// A number that can be the worth of a wish in a domain whose costs are `C`: any primitive integer,
/// and with `costs: f64;` any primitive float too. The trait is sealed.
///
/// [`with_wishes`](crate::Typed::with_wishes) has an example.
#[diagnostic::on_unimplemented(
    message = "a wish cannot be worth a `{Self}` where costs are `{C}`",
    label = "expected a number of the kind of the domain's costs",
    note = "a worth is an integer; for fractions, add `costs: f64;` to the domain"
)]
pub trait Worth<C>: Valuable<C> {}

/// Users cannot name it, which seals [`Worth`].
pub trait Valuable<C> {
    fn value(self) -> Result<Value, ProblemError>;
}

fn real(worth: f64) -> Result<Value, ProblemError> {
    finite(worth, &"the worth of a wish").map(Value::Real)
}

macro_rules! worths {
    ($cost:ty: $($number:ty),* => |$worth:ident| $value:expr) => {$(
        #[diagnostic::do_not_recommend]
        impl Worth<$cost> for $number {}

        impl Valuable<$cost> for $number {
            #[allow(clippy::useless_conversion, clippy::unnecessary_cast, clippy::unnecessary_fallible_conversions)]
            fn value(self) -> Result<Value, ProblemError> {
                let $worth = self;
                $value
            }
        }
    )*};
}

// The greatest `i64` is refused as a worth, and so is whatever would not fit.
worths!(u64: u8, u16, u32, u64, usize, i8, i16, i32, i64, isize
    => |worth| Ok(Value::Number(worth.try_into().unwrap_or(i64::MAX))));
worths!(f64: u8, u16, u32, u64, usize, i8, i16, i32, i64, isize, f32, f64
    => |worth| real(worth as f64));

#[diagnostic::do_not_recommend]
impl<C, W: Worth<C> + Copy> Worth<C> for &W {}

impl<C, W: Valuable<C> + Copy> Valuable<C> for &W {
    fn value(self) -> Result<Value, ProblemError> {
        (*self).value()
    }
}

/// In `prefer:`, a worth in the place of an `f64` may be whatever any other such value may.
#[diagnostic::on_unimplemented(
    message = "a wish cannot be worth a `{Self}` where costs are `{C}`",
    label = "expected a number of the kind of the domain's costs",
    note = "a worth is an integer; for fractions, add `costs: f64;` to the domain, where an `i64` or whatever is `Into<f64>` serves"
)]
pub trait WrittenWorth<C, Way> {
    fn written(self) -> Result<Value, ProblemError>;
}

#[diagnostic::do_not_recommend]
impl<W: Worth<u64>> WrittenWorth<u64, AsItIs> for W {
    fn written(self) -> Result<Value, ProblemError> {
        self.value()
    }
}

#[diagnostic::do_not_recommend]
impl<Way, W: IntoReal<Way>> WrittenWorth<f64, Way> for W {
    fn written(self) -> Result<Value, ProblemError> {
        real(self.into_real())
    }
}

/// For generated code.
pub fn worth<C, Way>(worth: impl WrittenWorth<C, Way>) -> Result<Value, ProblemError> {
    worth.written()
}
