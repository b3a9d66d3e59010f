//! Threshold accepting (Dueck and Scheuer, 1990), in coolings that grow longer.

use super::WishJob;
use super::tariff::Tariff;
use super::walk::Walk;
use crate::support::Dice;

/// Each cooling is twice as long as the last, up to this many times the first.
const MOST_GROWTH: u64 = 64;
/// A plan is at first accepted that is worse by up to this many of the wishes that it meets.
const FIRST_THRESHOLD: f32 = 1.0;
/// A budget that is left over counts as this much of what the same amount has gained on average.
const THRIFT: f32 = 0.5;

/// How good a plan is.
#[derive(Clone, Copy)]
pub(super) struct Standing {
    /// With the missed wishes.
    pub cost: u64,
    /// The worth of the wishes that it meets, and of a usual one, as fractions.
    gain: (f32, f32),
    /// The least fraction of a budget that it leaves.
    left: f32,
}

impl Standing {
    pub fn of(it: WishJob<'_>, tariff: &Tariff<'_>, walk: &Walk) -> Self {
        let wishes = it.wishes;
        let held = wishes.ids().filter(|&wish| wishes.holds(wish, &walk.state));
        let (count, gain) = held.fold((0, 0_u64), |sum, wish| {
            (sum.0 + 1, sum.1.saturating_add(wishes.worth(wish)))
        });
        let usual = gain
            .checked_div(count)
            .unwrap_or(wishes.total / wishes.len() as u64);
        it.job.pace.charge(wishes.work);
        Self {
            cost: walk.cost.saturating_add(wishes.total - gain),
            gain: (tariff.fraction(gain), tariff.fraction(usual)),
            left: tariff.left(&walk.state).into_iter().fold(1.0, f32::min),
        }
    }
}

pub(super) struct Annealing {
    dice: Dice,
    first: u64,
    length: u64,
}

impl Annealing {
    /// The first cooling has this many turns.
    pub fn new(first: u64) -> Self {
        Self {
            dice: Dice::default(),
            first,
            length: 0,
        }
    }

    /// The heat at each turn of the next cooling, from 1 down to 0.
    pub fn cooling(&mut self) -> impl Iterator<Item = f32> + use<> {
        self.length = (2 * self.length).clamp(self.first, MOST_GROWTH * self.first);
        let length = self.length;
        (0..length).map(move |turn| 1.0 - turn as f32 / length as f32)
    }

    /// Whether to go on from the new plan and not from the old.
    pub fn accepts(&mut self, tariff: &Tariff<'_>, [old, new]: [Standing; 2], heat: f32) -> bool {
        let dearer = tariff.fraction(new.cost.saturating_sub(old.cost))
            - tariff.fraction(old.cost.saturating_sub(new.cost));
        let saved = THRIFT * old.gain.0 * (new.left - old.left);
        dearer - saved <= FIRST_THRESHOLD * old.gain.1 * heat * self.fraction()
    }

    /// A number that looks random. It is 0 if the bound is.
    pub fn below(&mut self, bound: usize) -> usize {
        self.dice.below(bound as u64) as usize
    }

    /// Likewise, from 0 up to 1.
    pub fn fraction(&mut self) -> f32 {
        self.below(1 << 16) as f32 / (1 << 16) as f32
    }
}
