//! The ways through an `achieve`.

use super::{Chart, Line, Next};
use crate::engines::Strategy;
use crate::hierarchy::achieve;
use crate::hierarchy::frontier::Order;
use crate::search::NoPlan;

impl Chart<'_> {
    /// Takes the steps that a planner finds for the frame's `achieve`, and puts off all other ways.
    pub(super) async fn plan_gap(&mut self, start: Line) -> Result<(), NoPlan> {
        let strategy = match self.order {
            Order::Cheapest => Strategy::Optimal,
            _ => Strategy::Fast,
        };
        let (errand, before) = (self.errand, self.frame.clone());
        let plan = achieve::plan(
            errand,
            &mut self.machine,
            &before,
            strategy,
            &mut self.account,
        );
        let (mut line, mut least) = (start, 0);
        let version = match plan.await? {
            achieve::Found::Nothing { is_proved: true } => return Ok(()),
            achieve::Found::Nothing { .. } => self.versions.commit(&mut self.machine.store),
            achieve::Found::Steps(steps) => {
                let version = self.versions.commit(&mut self.machine.store);
                let mut steps = steps.iter();
                while !self.machine.is_achieved(errand.program, &mut self.frame)
                    && steps.next().is_some_and(|step| self.take(&mut line, step))
                {}
                if self.machine.is_achieved(errand.program, &mut self.frame) {
                    line.spent = self.spent();
                    // In a recovery, that plan had more to do than the cheapest.
                    least = if errand.is_recovering {
                        0
                    } else {
                        self.estimate(line).cost
                    };
                    self.queue(line, Next::Run);
                }
                version
            }
        };
        self.machine.work += 6 * self.versions.visit(version, &mut self.machine.store);
        self.frame = before;
        let item = self.item(start, Next::List);
        self.push(item, Some(least));
        Ok(())
    }

    /// Puts off a line that is on its way through an `achieve`, one step at a time.
    pub(super) fn wander(&mut self, mut line: Line, least: u64) {
        line.spent = self.spent();
        if self.is_new(line) {
            let item = self.item(line, Next::List);
            self.push(item, Some(least));
        }
    }
}
