//! Keeps an actor from running dry, which the relaxation cannot see coming.
//!
//! A *fuel* is a number that steps use up on the very way to a step that refills it. If a dispatch
//! leaves too little for that way, it is taken back as far as the first use, and the refill goes first.

use rustc_hash::{FxHashMap, FxHashSet};
use search_model::real::decode;

use super::Greedy;
use super::guide::Item;
use crate::analysis::relaxation::{Action, NONE};
use crate::model::Update;
use crate::task::{Expr, OpId, Task, Word, Write};

/// The steps that refill each fuel.
pub(super) type Fuels = FxHashMap<Word, Vec<OpId>>;

fn updates(task: &Task, op: OpId) -> impl Iterator<Item = (Word, Update, &Expr)> {
    task.ops
        .extra(op)
        .into_iter()
        .flat_map(|extra| extra.writes())
        .filter_map(|write| match write {
            Write::Update(word, update, amount) => Some((*word, *update, amount)),
            _ => None,
        })
}

/// What a step uses up of each number.
fn uses(task: &Task, op: OpId) -> impl Iterator<Item = (Word, f64)> {
    updates(task, op).filter_map(|(word, update, amount)| match (update, amount) {
        (Update::Decrease, &Expr::Constant(amount @ 1..)) => Some((word, amount as f64)),
        (Update::RealDecrease, &Expr::Constant(amount @ 1..)) => Some((word, decode(amount))),
        _ => None,
    })
}

pub(super) fn fuels(task: &Task, actions: &[Action]) -> Fuels {
    let (mut fuels, mut is_left) = (Fuels::default(), FxHashSet::default());
    for op in task
        .ops
        .ids()
        .filter(|&op| task.ops.extra(op).is_some() && actions[op as usize] != NONE)
    {
        for (word, _) in uses(task, op) {
            let is_changed = |need| {
                task.ops.effects[op]
                    .iter()
                    .any(|&it| task.vars.var_id(it) == task.vars.var_id(need))
            };
            is_left.extend(
                task.ops.pre[op]
                    .iter()
                    .filter(|&&need| is_changed(need))
                    .map(|&need| (word, need)),
            );
        }
        for (word, update, _) in updates(task, op) {
            if update.on_integers() != Update::Decrease && uses(task, op).all(|used| used.0 != word)
            {
                fuels.entry(word).or_default().push(op);
            }
        }
    }
    fuels.retain(|&word, refills| {
        refills.iter().any(|&op| {
            task.ops.pre[op]
                .iter()
                .any(|&need| is_left.contains(&(word, need)))
        })
    });
    fuels
}

impl Greedy<'_> {
    /// Mends the steps from `first` on, if they strand an actor.
    pub(super) async fn keep_fuel(&mut self, first: usize) {
        let task = self.timed.task();
        let used = self
            .timeline
            .ops()
            .enumerate()
            .skip(first)
            .flat_map(|(at, op)| uses(task, op).map(move |it| (it.0, at)));
        let mut used: Vec<_> = used.filter(|it| self.fuels.contains_key(&it.0)).collect();
        used.sort_unstable();
        used.dedup_by_key(|it| it.0);
        used.sort_unstable_by_key(|it| it.1);
        used.retain(|it| {
            !self.fuels[&it.0]
                .iter()
                .any(|&op| task.vars.all_hold(&task.ops.pre[op], self.timeline.state()))
        });
        if used.is_empty() {
            return;
        }
        self.explore_refills(used.iter().map(|it| it.0).collect())
            .await;
        let Some((fuel, place)) = used.into_iter().find(|it| !self.can_refill(it.0)) else {
            return;
        };
        let undone: Vec<_> = self.timeline.ops().skip(place).collect();
        self.timeline.truncate(place);
        // Another actor may be in the way, and step aside only in the next plan.
        const TRIES: usize = 3;
        for _ in 0..TRIES {
            self.explore_refills(vec![fuel]).await;
            if !self.can_refill(fuel) {
                break;
            }
            let level = self.timeline.state()[fuel as usize] as i64;
            self.dispatch
                .follow(
                    &self.guide.plan,
                    crate::temporal::timeline::Time::MAX,
                    &mut self.timeline,
                )
                .await;
            let has_refilled = self
                .timeline
                .ops()
                .next_back()
                .is_some_and(|op| self.fuels[&fuel].contains(&op));
            if has_refilled
                && (self.timeline.len() > place + 1
                    || self.timeline.state()[fuel as usize] as i64 > level)
            {
                return;
            }
        }
        self.timeline.truncate(place);
        undone.into_iter().all(|op| self.timeline.push(op));
    }

    async fn explore_refills(&mut self, fuels: Vec<Word>) {
        let refills = fuels.iter().flat_map(|fuel| &self.fuels[fuel]);
        let needs: Vec<_> = refills
            .flat_map(|&op| &self.graph.relaxed.pre[self.guide.actions[op as usize]])
            .copied()
            .collect();
        self.guide
            .explore_by(super::guide::Taste::FRUGAL, &self.timeline, &needs)
            .await;
    }

    /// After that, plans the nearest refill, and says whether there is enough for it.
    fn can_refill(&mut self, fuel: Word) -> bool {
        let (task, relaxed, labels) = (
            self.timed.task(),
            &self.graph.relaxed,
            &self.guide.reach.labels,
        );
        let needs = |op: OpId| &relaxed.pre[self.guide.actions[op as usize]];
        let nearness = |&op: &OpId| {
            Some((
                needs(op)
                    .iter()
                    .map(|&it| {
                        labels[it as usize]
                            .is_reached()
                            .then(|| labels[it as usize].key())
                    })
                    .try_fold(0, |last, it| Some(it?.max(last)))?,
                op,
            ))
        };
        let Some((time, op)) = self.fuels[&fuel].iter().filter_map(nearness).min() else {
            return false;
        };
        let (action, labels) = (self.guide.actions[op as usize], labels.clone());
        self.guide.extract(&relaxed.pre[action]);
        self.guide.reach.labels = labels;
        let used = self
            .guide
            .plan
            .iter()
            .flat_map(|item| uses(task, item.op))
            .filter(|it| it.0 == fuel);
        let level = self.timeline.state()[fuel as usize] as i64;
        let is_enough = used.map(|it| it.1).sum::<f64>()
            <= if task.vars.is_real(fuel) {
                decode(level)
            } else {
                level as f64
            };
        // A plan that refills on its own way only goes round in a circle.
        let is_circular = self
            .guide
            .plan
            .iter()
            .any(|item| self.fuels[&fuel].contains(&item.op));
        let prop = relaxed.effects[action][0];
        self.guide.plan.push(Item {
            prop,
            op,
            repeats: 1,
            start: time,
            end: time,
            purpose: (time, op),
        });
        is_enough && !is_circular
    }
}
