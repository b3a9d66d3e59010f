//! What can happen next.

use std::sync::Arc;

use smallvec::{SmallVec, smallvec};

use super::{Move, Node, Search};
use crate::model::Ticks;
use crate::search::NoPlan;
use crate::task::OpId;
use crate::temporal::compile::Role;
use crate::temporal::flight::{Phase, interfere};

type Children = Vec<(SmallVec<[Move; 1]>, Node)>;

impl Search<'_> {
    pub(super) async fn successors(&mut self, node: &Node) -> Result<Children, NoPlan> {
        let mut children = Children::new();
        let running = node.flight.running.iter().enumerate();
        let landed: Vec<_> = running
            .filter(|it| it.1.phase == Phase::Landed)
            .map(|it| it.0)
            .collect();
        for &place in &landed {
            let mut child = node.clone();
            self.pilot.load(&node.flight);
            if self.end(place, &mut child)? {
                children.push((smallvec![Move::End(place)], self.saved(child)));
            }
        }
        if !landed.is_empty() {
            return Ok(children);
        }
        if node.is_at[0] {
            let mut child = Node {
                asleep: None,
                ..node.clone()
            };
            (child.is_at[0], child.may_stop) = (false, node.may_stop && self.timed.is_pddl());
            self.pilot.load(&node.flight);
            let outcome = self.pilot.next_event();
            if self.allowed(None, outcome)?.is_some() && self.keep_apart(&mut child) {
                children.push((smallvec![Move::Event], self.saved(child)));
            }
            return Ok(children);
        }
        let startable = self.starts(node, &mut children).await?;
        self.passes(node, startable, &mut children)?;
        Ok(children)
    }

    fn saved(&mut self, mut child: Node) -> Node {
        child.flight.clone_from(self.pilot.save());
        child
    }

    fn end(&mut self, place: usize, child: &mut Node) -> Result<bool, NoPlan> {
        let op = self.pilot.flight.running[place].op;
        let outcome = self.pilot.end(place);
        child.zone.forget(place);
        child.may_stop = true;
        Ok(self.allowed(Some(op), outcome)?.is_some() && self.keep_apart(child))
    }

    /// Keeps the present instant away from the recent ones that it interferes with.
    fn keep_apart(&self, child: &mut Node) -> bool {
        let clash = child
            .recent
            .iter()
            .position(|touched| interfere(touched, &self.pilot.flight.touched));
        clash.is_none_or(|recent| {
            child
                .zone
                .keep_from(recent, self.timed.problem.domain.separation())
                .is_some()
        })
    }

    /// Lists the children that start a step, and gives the lasting steps that could start.
    async fn starts(&mut self, node: &Node, children: &mut Children) -> Result<Vec<OpId>, NoPlan> {
        let (timed, now) = (self.timed, node.zone.now());
        let (mut ops, mut startable) = (Vec::new(), Vec::new());
        timed
            .task()
            .candidates(&node.flight.state, &mut Default::default(), &mut ops);
        ops.retain(|&op| matches!(timed.role(op), Role::Start(_)));
        ops.iter_mut()
            .for_each(|op| *op = timed.grounding.first_case(*op));
        ops.sort_unstable();
        ops.dedup();
        let asleep = node.asleep.as_deref().unwrap_or_default();
        let ends = (0..node.flight.running.len()).map(|place| node.zone.end(place));
        let mut soonest = ends
            .chain(self.fixed_times(node).into_iter().flatten())
            .min()
            .unwrap_or(Ticks::MAX / 4);
        for &op in ops.iter().rev() {
            self.job.pace.work(48).await;
            let running = &node.flight.running;
            let (place, copies) = (
                running.partition_point(|it| it.op <= op),
                running.iter().filter(|it| it.op == op).count(),
            );
            let is_late = self.is_ordered && node.floor > 0 && timed.durations[op as usize] == 0;
            if copies > 0 && !self.copies.is_worthwhile[op as usize] || is_late {
                continue;
            }
            self.pilot.load(&node.flight);
            let mut outcome = self.pilot.start(op);
            if self.is_ordered && timed.durations[op as usize] > 0 {
                // Nothing that starts later at this instant could make up for a clash.
                outcome = outcome
                    .and_then(|started| self.pilot.close(node.flight.dues).map(|()| started));
            }
            let Some((duration, price)) = self.allowed(Some(op), outcome)? else {
                continue;
            };
            // What a PDDL action remembers from its start has one place, which a copy would overwrite.
            let activity = timed.activity(op, self.job.pace)?;
            let remembers = || {
                activity.end.fixed.is_none()
                    && activity
                        .start
                        .written(timed)
                        .any(|it| activity.end.reads.contains(&it))
            };
            if copies >= self.settings.most_copies || copies > 0 && remembers() {
                match self.copies.only_repeats(op) {
                    true => self.copies.note_refusal(self.least),
                    false => self.doubt = self.doubt.min(self.least),
                }
                continue;
            }
            let is_in_order = self.is_ordered && duration > 0;
            startable.extend(is_in_order.then_some(op));
            if is_in_order && (op < node.floor || asleep.binary_search(&op).is_ok()) {
                continue;
            }
            let (Some(price), true) = (
                node.price.plus(price),
                now + duration <= search_model::LATEST,
            ) else {
                self.job
                    .set_aside(Some(op), crate::model::ArithmeticError::Overflow.into())?;
                continue;
            };
            let mut child = Node {
                price,
                may_stop: duration == 0,
                ..node.clone()
            };
            if duration > 0 {
                child.zone.start(place, duration);
            }
            if is_in_order {
                soonest = soonest.min(now + duration);
                (child.floor, child.next_instant) = (op + 1, soonest);
            } else {
                child.asleep = None;
            }
            if self.keep_apart(&mut child) {
                children.push((smallvec![Move::Start(op, duration)], self.saved(child)));
            }
        }
        startable.reverse();
        Ok(startable)
    }

    /// The times of the next event and deadline, beyond the present instant.
    fn fixed_times(&self, node: &Node) -> [Option<Ticks>; 2] {
        let event = self.timed.events.get(node.flight.events as usize);
        [
            event.map(|it| it.0),
            self.timed
                .dues
                .get(self.dues_fallen(node) as usize)
                .map(|it| it.time),
        ]
    }

    fn dues_fallen(&self, node: &Node) -> u32 {
        let (dues, fallen) = (&self.timed.dues, node.flight.dues);
        if node.is_at[1] {
            dues.partition_point(|due| due.time <= dues[fallen as usize].time) as u32
        } else {
            fallen
        }
    }

    /// Lists the children at which time has passed.
    fn passes(
        &mut self,
        node: &Node,
        startable: Vec<OpId>,
        children: &mut Children,
    ) -> Result<(), NoPlan> {
        let (separation, fixed) = (
            self.timed.problem.domain.separation(),
            self.fixed_times(node),
        );
        self.pilot.load(&node.flight);
        let outcome = self.pilot.close(self.dues_fallen(node));
        if self
            .allowed(node.flight.running.last().map(|it| it.op), outcome)?
            .is_none()
        {
            return Ok(());
        }
        let (closed, asleep) = (
            self.pilot.save().clone(),
            (!startable.is_empty()).then(|| Arc::from(startable)),
        );
        let may_be_near = separation > 0
            && !self.is_on_grid
            && !(node.flight.touched.is_empty() && node.recent.is_empty());
        let far = (
            if self.is_on_grid || may_be_near {
                separation
            } else {
                1
            },
            None,
        );
        for gap in std::iter::once(far).chain(may_be_near.then(|| (1, Some(separation - 1)))) {
            'instants: for instant in node.zone.instants(closed.running.len(), gap, fixed) {
                // An instant at which nothing happens would only lengthen the list of recent ones.
                if gap.1.is_some()
                    && node.flight.touched.is_empty()
                    && !node.may_stop
                    && instant.ending.is_empty()
                    && !instant.is_at[0]
                {
                    continue;
                }
                self.job.pace.charge(64 + instant.zone.heap_bytes() / 2);
                let recent = gap.1.map(|_| {
                    std::iter::once(node.flight.touched.clone()).chain(node.recent.iter().cloned())
                });
                let time = (0..2)
                    .find(|&kind| instant.is_at[kind])
                    .and_then(|kind| fixed[kind]);
                let mut moves: SmallVec<_> = smallvec![Move::Pass(time, gap.0)];
                let mut child = Node {
                    flight: closed.clone(),
                    next_instant: instant.zone.now() + 1,
                    zone: instant.zone,
                    price: node.price,
                    is_at: instant.is_at,
                    may_stop: false,
                    recent: recent.into_iter().flatten().collect(),
                    floor: 0,
                    asleep: asleep.clone().filter(|_| !instant.is_at[0]),
                };
                self.pilot.load(&closed);
                for &place in &instant.ending {
                    let outcome = self.pilot.land(place);
                    if self
                        .allowed(Some(closed.running[place].op), outcome)?
                        .is_none()
                    {
                        continue 'instants;
                    }
                }
                // Otherwise their order may matter, and each is a choice.
                if self.settings.is_left_shiftable || separation > 0 || instant.ending.len() == 1 {
                    for &place in instant.ending.iter().rev() {
                        moves.push(Move::End(place));
                        if !self.end(place, &mut child)? {
                            continue 'instants;
                        }
                    }
                }
                children.push((moves, self.saved(child)));
            }
        }
        Ok(())
    }
}
