//! Carries schedules out in a simulated world whose steps take any time.

use fastrand::Rng;

use super::brute_force::{
    Cells, Reader, Writes, assignments, cell, least_cost, start_of, undone, written,
};
use super::generate::{Mix, ON, ground};
use super::{Case, cases};
use crate::model::{Instance, Step, Value};
use crate::prelude::*;
use crate::{NamedStep, Ticket};

/// A step in the world.
struct Errand {
    step: Step,
    gives: Writes,
    has_acted: bool,
}

struct World<'a> {
    problem: &'a Instance,
    cells: Cells,
}

impl World<'_> {
    fn reader<'r>(&'r self, step: &'r Step) -> Reader<'r> {
        Reader(self.problem, &self.cells, &step.args)
    }

    fn is_safe(&self) -> bool {
        Reader(self.problem, &self.cells, &[]).is_safe()
    }

    fn is_goal(&self) -> bool {
        Reader(self.problem, &self.cells, &[]).holds(&self.problem.goal)
    }

    /// Gives nothing if a precondition is false.
    fn start(&mut self, step: &Step) -> Option<Errand> {
        let (timing, reader) = (
            self.problem.domain.operators[step.operator as usize].timing(),
            self.reader(step),
        );
        [&timing.pre, &timing.uses.pre, &timing.at_start.pre]
            .iter()
            .all(|pre| reader.holds(pre))
            .then_some(())?;
        let taken = reader.writes(&timing.uses.effects);
        self.cells = written(
            written(self.cells, &reader.writes(&timing.at_start.effects)),
            &taken,
        );
        Some(Errand {
            step: step.clone(),
            gives: undone(&taken),
            has_acted: false,
        })
    }

    /// Makes the plain effects, and says whether their precondition held.
    fn act(&mut self, errand: &mut Errand) -> bool {
        let (operator, reader) = (
            &self.problem.domain.operators[errand.step.operator as usize],
            self.reader(&errand.step),
        );
        let holds = reader.holds(&operator.timing().pre);
        (self.cells, errand.has_acted) =
            (written(self.cells, &reader.writes(&operator.effects)), true);
        holds
    }

    fn end(&mut self, errand: &Errand) {
        let timing = self.problem.domain.operators[errand.step.operator as usize].timing();
        let own = if errand.has_acted {
            self.reader(&errand.step).writes(&timing.at_end.effects)
        } else {
            Writes::new()
        };
        self.cells = written(written(self.cells, &own), &errand.gives);
    }
}

/// Whether one random execution that respects `after` is safe and reaches the goal.
pub(super) fn survives(problem: &Instance, schedule: &Schedule<NamedStep>, rng: &mut Rng) -> bool {
    let (mut world, steps) = (
        World {
            problem,
            cells: start_of(problem),
        },
        schedule.steps(),
    );
    let (mut errands, mut has_ended): (Vec<Option<Errand>>, _) = (
        steps.iter().map(|_| None).collect(),
        vec![false; steps.len()],
    );
    while has_ended.contains(&false) && world.is_safe() {
        let at = rng.usize(..steps.len());
        let is_ready = steps[at].after().iter().all(|wait| match *wait {
            After::Ended(other) => has_ended[other],
            After::Started(other) => errands[other].is_some(),
            After::Time(_) => true,
        });
        match &mut errands[at] {
            _ if has_ended[at] || !is_ready => {}
            None => match world.start(steps[at].action().step()) {
                None => return false,
                errand => errands[at] = errand,
            },
            Some(errand) if errand.has_acted => {
                world.end(errand);
                has_ended[at] = true;
            }
            Some(errand) => {
                if !world.act(errand) {
                    return false;
                }
            }
        }
    }
    world.is_safe() && world.is_goal()
}

/// Says whether the dispatcher finished.
fn drive(case: &Case, rng: &mut Rng, is_eventful: bool) -> bool {
    let (problem, seed) = (&case.instance, case.seed);
    let (mut world, mut dispatcher) = (
        World {
            problem,
            cells: start_of(problem),
        },
        Dispatcher::new(&case.situation),
    );
    let (mut errands, mut now, mut mishaps) = (
        Vec::<(Ticket, Errand, bool)>::new(),
        0,
        if is_eventful { 4 } else { 0 },
    );
    let is_plain = problem.needs_schedule().is_none();
    let has_ends =
        (problem.domain.operators.iter()).any(|op| !op.timing().at_end.effects.is_empty());
    for _ in 0..2000 {
        if dispatcher.is_done() {
            assert!(
                errands.is_empty() && world.is_goal() && world.is_safe(),
                "seed {seed}"
            );
            return true;
        }
        let Ok(ready) = dispatcher.ready(now) else {
            let is_hopeless = || !matches!(least_cost(problem, world.cells), Ok(Some(_)));
            assert!(
                errands.is_empty() && (!is_plain || !world.is_safe() || is_hopeless()),
                "seed {seed} gave up"
            );
            return false;
        };
        for (ticket, action) in ready {
            let was_safe = world.is_safe();
            let errand = world.start(action.step());
            assert!(
                errand.is_some() && (world.is_safe() || !was_safe),
                "seed {seed}: {action}"
            );
            errands.extend(errand.map(|errand| (ticket, errand, false)));
        }
        assert!(
            !errands.is_empty() || dispatcher.wake_at().is_some(),
            "seed {seed} would wait for ever"
        );
        // The world cannot be blamed on a step that was handed out before it changed.
        let is_blameless = !world.is_safe() || errands.iter().any(|errand| errand.2);
        let (at, is_mishap) = (
            rng.usize(..errands.len().max(1)),
            mishaps > 0 && rng.u32(..5) == 0,
        );
        mishaps -= u32::from(is_mishap);
        let is_quiet = errands.iter().all(|errand| !errand.1.has_acted);
        match errands.get_mut(at) {
            None => now = now.max(dispatcher.wake_at().unwrap_or(0)),
            Some((_, errand, _)) if errand.has_acted || is_mishap && rng.bool() => {
                let (ticket, errand, _) = errands.remove(at);
                world.end(&errand);
                now += rng.u64(..4);
                if errand.has_acted {
                    dispatcher.finished(ticket)
                } else {
                    dispatcher.failed(ticket)
                }
                if errands.iter().all(|errand| !errand.1.has_acted) && !is_blameless && is_plain {
                    assert_eq!(
                        written(
                            Cells::default(),
                            &assignments(&dispatcher.state().entries())
                        ),
                        world.cells,
                        "seed {seed}"
                    );
                }
            }
            Some(_) if is_mishap && is_quiet => {
                let atom = if rng.bool() {
                    ground(ON, &[rng.u32(..2)])
                } else {
                    ground(rng.u32(..ON), &[])
                };
                let truth = world.cells[cell(&atom)] == 0;
                world.cells[cell(&atom)] = truth.into();
                dispatcher
                    .edit(|problem, state| problem.write(state, &atom, Value::Truth(truth)))
                    .expect("it is a fact");
                // A step whose precondition or effects the edit has changed may do anything, so all fail.
                for (ticket, errand, _) in errands.extract_if(.., |errand| {
                    !is_unconditional(problem, &errand.1.step) || rng.bool()
                }) {
                    world.end(&errand);
                    dispatcher.failed(ticket);
                }
                errands.iter_mut().for_each(|errand| errand.2 = true);
                continue;
            }
            Some((_, errand, _)) => {
                let before = world.cells;
                if !world.act(errand) && !is_blameless {
                    // It has outlasted a step whose end it had to come before, and so fails.
                    assert!(has_ends, "seed {seed}: a precondition was lost");
                    let (ticket, mut errand, _) = errands.remove(at);
                    (world.cells, errand.has_acted) = (before, false);
                    world.end(&errand);
                    dispatcher.failed(ticket);
                }
            }
        }
        assert!(
            world.is_safe() || is_blameless,
            "seed {seed}: a `never` is broken"
        );
    }
    panic!("seed {seed} goes on for ever");
}

fn is_unconditional(problem: &Instance, step: &Step) -> bool {
    let mut effects = problem.domain.operators[step.operator as usize].all_effects();
    !effects.any(|effect| matches!(effect, crate::model::Effect::If(..)))
}

#[test]
fn the_dispatcher_is_safe_and_finishes_whatever_happens() {
    let mut finished = 0;
    for case in cases()
        .iter()
        .filter(|case| case.least.is_some() && case.instance.events.is_empty())
    {
        let (mut rng, mix) = (Rng::with_seed(case.seed), Mix::of(case.seed));
        if mix.reads_uses || mix.deadlines {
            continue;
        }
        let is_finished = drive(case, &mut rng, false);
        assert!(is_finished || mix.exact_moments, "seed {}", case.seed);
        finished += (0..6).filter(|_| drive(case, &mut rng, true)).count();
    }
    assert!(finished > cases().len() / 3, "{finished}");
}
