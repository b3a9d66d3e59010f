//! A problem's wishes, ground for one task.

use search_model::costs::Price;

use super::{Grounding, Meter, Need, ProblemError, Reader};
use crate::model::Wish;
use crate::task::{Guard, Task};

#[derive(Debug, Default)]
pub(crate) struct Wishes {
    pub written: Vec<Wish>,
    /// The ground form of each. One that fails does not hold.
    pub guards: Vec<Guard>,
    /// They add up to no more than an `i64` or an `f64` holds.
    pub worths: Vec<Price>,
}

impl Wishes {
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.written.is_empty()
    }

    /// The positions of those that do not hold in a state of their task.
    pub fn missed(&self, task: &Task, state: &[u64]) -> impl Iterator<Item = usize> {
        (0..self.guards.len()).filter(|&at| self.guards[at].holds(&task.vars, state) != Ok(true))
    }

    /// The cost of a plan whose steps cost `steps` and end in `state`, unless it overflows.
    #[inline]
    pub fn total(&self, steps: Price, task: &Task, state: &[u64]) -> Option<Price> {
        let missed = self.missed(task, state).map(|at| self.worths[at]);
        let missed = missed.reduce(|sum, worth| sum.plus(worth).expect("they all add up"));
        missed.map_or(Some(steps), |missed| steps.plus(missed))
    }
}

impl Grounding {
    /// Grounds wishes and notes their needs, unless one reads a derived fact that has no rule here.
    pub fn wishes(
        &self,
        written: &[Wish],
        needs: &mut Vec<Need>,
        meter: &Meter,
    ) -> Result<Option<Wishes>, ProblemError> {
        let (instance, mut wishes) = (self.instance(), Wishes::default());
        let mut sum = instance.domain.costs.nothing();
        for wish in written {
            let refused = |reason: &str| ProblemError::BadWorth {
                wish: instance.condition_name(&wish.condition, &[], &[]),
                worth: instance.value_name(wish.worth),
                reason: reason.to_owned(),
            };
            let worth = match wish.price(instance.domain.costs) {
                Some(worth) => worth,
                None if matches!(wish.worth.word(), Some(..0)) => {
                    return Err(refused("is negative; wish for the opposite instead"));
                }
                None => return Err(refused("is not of the type of the domain's costs")),
            };
            sum = (sum.plus(worth))
                .filter(|&sum| !matches!(sum, Price::Units(units) if units >= i64::MAX as u64))
                .ok_or_else(|| refused("is too much: the total worth overflows"))?;
            let Some((guard, read)) = self.goal(&wish.condition, meter)? else {
                return Ok(None);
            };
            let reader = Reader::Wish;
            needs.extend(read.into_iter().map(|need| Need { reader, ..need }));
            wishes.guards.push(guard);
            wishes.worths.push(worth);
        }
        wishes.written = written.to_vec();
        Ok(Some(wishes))
    }

    /// Each worth in the units of a task's costs. That is a copy of its own task, if the units of
    /// that are too coarse or too fine for these `f64`s.
    pub fn in_common_units(&self, worths: &[Price]) -> (Vec<u64>, Option<Task>) {
        let Some(costs) = &self.real_costs else {
            return (worths.iter().map(|worth| worth.units()).collect(), None);
        };
        let value = |&worth| self.instance().domain.costs.value(worth);
        let worths: Vec<f64> = worths.iter().map(value).collect();
        costs.beside(&worths, &self.task, &self.layout.initial)
    }
}
