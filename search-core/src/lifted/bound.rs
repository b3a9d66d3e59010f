//! The least that is left to do, from the hierarchy alone.
//!
//! These are the estimates of a task decomposition graph (Bercher, Behnke, Höller and Biundo, 2017),
//! worked out on the schemas.

use search_model::costs::Price;

use crate::model::{Costs, Domain, Method, Number, Subtask};

/// Adds costs, which are `u64`s or else the bits of `f64`s. Either way they sort as integers.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Tariff {
    is_real: bool,
}

impl Tariff {
    pub(super) fn of(domain: &Domain) -> Self {
        let is_real = domain.costs == Costs::Real;
        Self { is_real }
    }

    #[inline]
    pub fn add(self, one: u64, other: u64) -> Option<u64> {
        if !self.is_real {
            return one.checked_add(other);
        }
        let sum = f64::from_bits(one) + f64::from_bits(other);
        sum.is_finite().then_some(sum.to_bits())
    }

    /// Likewise for an estimate, which stops at the greatest cost.
    #[inline]
    pub fn add_up(self, one: u64, other: u64) -> u64 {
        let most = if self.is_real {
            f64::MAX.to_bits()
        } else {
            u64::MAX
        };
        self.add(one, other).unwrap_or(most)
    }

    #[inline]
    pub fn price(self, cost: u64) -> Price {
        match self.is_real {
            true => Price::Real(f64::from_bits(cost)),
            false => Price::Units(cost),
        }
    }

    pub fn cost(self, price: Price) -> u64 {
        match price {
            Price::Real(value) => (value + 0.0).to_bits(),
            Price::Units(units) => units,
        }
    }
}

/// Lower bounds of a cost and of a number of steps.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Bound {
    pub cost: u64,
    pub steps: u64,
}

impl Bound {
    /// That of a task which can never end.
    pub const ENDLESS: Self = Self {
        cost: f64::MAX.to_bits(),
        steps: u64::MAX,
    };

    #[inline]
    pub fn plus(self, other: Self, tariff: Tariff) -> Self {
        if self.is_endless() || other.is_endless() {
            return Self::ENDLESS;
        }
        let steps = self.steps.saturating_add(other.steps);
        Self {
            cost: tariff.add_up(self.cost, other.cost),
            steps: steps.min(u64::MAX - 1),
        }
    }

    #[inline]
    pub fn is_endless(self) -> bool {
        self.steps == u64::MAX
    }

    fn or(self, other: Self) -> Self {
        match (self.is_endless(), other.is_endless()) {
            (true, _) => other,
            (_, true) => self,
            _ => Self {
                cost: self.cost.min(other.cost),
                steps: self.steps.min(other.steps),
            },
        }
    }

    pub(super) fn of_cost(cost: &Number) -> Self {
        let cost = cost.literal().unwrap_or(0).max(0) as u64;
        Self { cost, steps: 0 }
    }
}

/// The bound of each task.
#[derive(Clone, Debug, Default)]
pub(super) struct Bounds(pub Vec<Bound>);

impl Bounds {
    pub fn new(domain: &Domain) -> Self {
        let mut bounds = Self(vec![Bound::ENDLESS; domain.tasks.len()]);
        loop {
            let mut has_fallen = false;
            for (at, task) in domain.tasks.iter().enumerate().rev() {
                let methods = task.methods.iter().map(|it| bounds.method(domain, it));
                let least = methods.fold(Bound::ENDLESS, Bound::or);
                has_fallen |= std::mem::replace(&mut bounds.0[at], least) != least;
            }
            if !has_fallen {
                return bounds;
            }
        }
    }

    pub fn method(&self, domain: &Domain, method: &Method) -> Bound {
        Bound::of_cost(&method.cost).plus(self.all(domain, &method.body), Tariff::of(domain))
    }

    pub fn all(&self, domain: &Domain, body: &[Subtask]) -> Bound {
        let add = |sum: Bound, it| sum.plus(self.one(domain, it), Tariff::of(domain));
        body.iter().fold(Bound::default(), add)
    }

    pub fn one(&self, domain: &Domain, subtask: &Subtask) -> Bound {
        match subtask {
            Subtask::Operator(operator, _) => Bound {
                steps: 1,
                ..Bound::of_cost(&domain.operators[*operator as usize].cost)
            },
            Subtask::Task(task, _) => self.0[*task as usize],
            Subtask::Achieve(_) | Subtask::For(..) => Bound::default(),
            Subtask::If(_, then, other) => self.all(domain, then).or(self.all(domain, other)),
            Subtask::InOrder(entries) | Subtask::AnyOrder(entries, _) => self.all(domain, entries),
        }
    }
}
