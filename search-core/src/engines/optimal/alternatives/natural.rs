//! A whole number of any size, which can only be added to.

use std::cmp::Ordering;
use std::fmt::{self, Write};
use std::ops::AddAssign;

use smallvec::SmallVec;

const PLACES: usize = 18;
/// A power of ten, so that printing needs no division.
const BASE: u64 = 10_u64.pow(PLACES as u32);

/// Its digits in [`BASE`], the least first. The last is not 0.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub(crate) struct Natural(SmallVec<[u64; 2]>);

impl Natural {
    pub fn to_u128(&self) -> Option<u128> {
        self.0.iter().try_rfold(0_u128, |high, &digit| {
            high.checked_mul(BASE.into())?.checked_add(digit.into())
        })
    }

    pub fn log10(&self) -> f64 {
        let (rest, leading) = self.0.split_at(self.0.len().saturating_sub(2));
        let leading = (leading.iter()).rfold(0.0, |high, &digit| high * BASE as f64 + digit as f64);
        leading.log10() + (rest.len() * PLACES) as f64
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&*self.0)
    }
}

impl From<u32> for Natural {
    fn from(number: u32) -> Self {
        Self((number > 0).then_some(number.into()).into_iter().collect())
    }
}

impl AddAssign<&Self> for Natural {
    fn add_assign(&mut self, other: &Self) {
        self.0.resize(self.0.len().max(other.0.len()), 0);
        let mut carry = 0;
        for (at, digit) in self.0.iter_mut().enumerate() {
            let sum = *digit + other.0.get(at).unwrap_or(&0) + carry;
            carry = u64::from(sum >= BASE);
            *digit = sum - carry * BASE;
        }
        if carry > 0 {
            self.0.push(carry);
        }
    }
}

impl Ord for Natural {
    fn cmp(&self, other: &Self) -> Ordering {
        let by_digits = || self.0.iter().rev().cmp(other.0.iter().rev());
        self.0.len().cmp(&other.0.len()).then_with(by_digits)
    }
}

impl PartialOrd for Natural {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl fmt::Display for Natural {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut digits = self.0.iter().rev();
        let mut text = digits.next().unwrap_or(&0).to_string();
        digits.try_for_each(|digit| write!(text, "{digit:0PLACES$}"))?;
        f.pad_integral(true, "", &text)
    }
}

impl fmt::Debug for Natural {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
