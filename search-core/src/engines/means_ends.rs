//! Means-ends analysis, as in Newell and Simon's General Problem Solver.
//!
//! It achieves each goal in turn through a step that serves it, achieving that step's
//! preconditions first. It handles every feature, and its plans are valid, but it is incomplete:
//! once a goal is achieved, no other way to achieve it is tried.

use rustc_hash::FxHashSet;

use crate::job::{Job, Route, Thought, ThoughtKind};
use crate::search::{Invalid, Limit, NoPlan, Stats};
use crate::support::lock;
use crate::task::{Lists, OpId, Read, Scratch, Test, Write};

/// A step, or none, and the conditions under which it serves a goal.
struct Way {
    op: Option<OpId>,
    needs: Vec<Test>,
}

enum Frame {
    /// Achieves some goals in order, and failing that in reverse.
    All {
        goals: Vec<Test>,
        done: usize,
        reversed: bool,
        steps: usize,
    },
    /// Achieves a goal by the first of some ways that works. The last is being tried.
    One {
        goal: Test,
        ways: Vec<Way>,
        gap: u128,
        steps: usize,
    },
}

impl Frame {
    /// About its memory, with that of its goal among the pending ones.
    fn bytes(&self) -> usize {
        size_of::<Self>()
            + match self {
                Self::All { goals, .. } => 16 + goals.capacity() * size_of::<Test>(),
                Self::One { ways, .. } => {
                    64 + ways.capacity() * size_of::<Way>() + ways.len() * 4 * size_of::<Test>()
                }
            }
    }
}

struct Solver<'a> {
    job: Job<'a>,
    /// The operators that may write each fact, and then each word.
    makers: Lists<OpId>,
    route: Route,
    /// The start, and the state after each step.
    states: Vec<u64>,
    pending: FxHashSet<Test>,
    scratch: Scratch,
    trace_bytes: usize,
}

pub(crate) async fn means_ends(job: Job<'_>) -> Result<Route, NoPlan> {
    let task = job.task;
    let makers = task.makers(job.pace).await;
    let _held = job.pace.hold(makers.bytes());
    let mut solver = Solver {
        job,
        makers,
        route: Route::new(),
        states: job.start.to_vec(),
        pending: FxHashSet::default(),
        scratch: Scratch::default(),
        trace_bytes: 0,
    };
    let mut goals = job.grounding.conjuncts(job.condition, &[]);
    // A run that recovers from violations has goals that the user did not write.
    goals.extend(task.constraints.repairs(&task.vars));

    let mut frames = vec![solver.all(goals)];
    let (mut last, mut held, mut frame_bytes) = (None, job.pace.hold(0), frames[0].bytes());
    while let Some(frame) = frames.last_mut() {
        frame_bytes -= frame.bytes();
        let next = solver.resume(frame, last.take()).await?;
        match next {
            Ok(inner) => {
                frame_bytes += frame.bytes() + inner.as_ref().map_or(0, Frame::bytes);
                frames.extend(inner);
            }
            Err(succeeded) => {
                if let Some(Frame::One { goal, .. }) = frames.pop() {
                    solver.pending.remove(&goal);
                }
                last = Some(succeeded);
            }
        }
        held.set(size_of_val(&*solver.states) + frame_bytes + solver.trace_bytes);
        job.pace.work(64 + task.step_work()).await;
    }
    if last == Some(true) && job.is_goal(solver.state()) {
        Ok(solver.route)
    } else {
        Err(NoPlan::GaveUp)
    }
}

/// What a frame does next: go on, perhaps through an inner frame, or end in success or failure.
type Move = Result<Option<Frame>, bool>;

impl Solver<'_> {
    fn state(&self) -> &[u64] {
        &self.states[self.route.len() * self.job.task.words..]
    }

    fn undo_to(&mut self, steps: usize) {
        self.route.truncate(steps);
        self.states.truncate((steps + 1) * self.job.task.words);
    }

    /// One that cannot be evaluated here does not hold. The step that needs it is set aside.
    fn holds(&self, goal: &Test) -> bool {
        goal.holds(&self.job.task.vars, self.state()) == Ok(true)
    }

    fn all(&self, goals: Vec<Test>) -> Frame {
        Frame::All {
            goals,
            done: 0,
            reversed: false,
            steps: self.route.len(),
        }
    }

    fn think(&mut self, thought: impl FnOnce(&Self) -> Thought) {
        if let Some(trace) = &mut lock(&self.job.control.report).trace {
            let thought = thought(self);
            self.trace_bytes += size_of::<Thought>() + thought.subject.len();
            trace.push(thought);
        }
    }

    fn think_of(&mut self, kind: ThoughtKind, goal: &Test) {
        self.think(|this| Thought {
            depth: this.pending.len(),
            kind,
            subject: this.job.grounding.test_name(goal),
        });
    }

    fn think_of_step(&mut self, kind: ThoughtKind, op: OpId) {
        self.think(|this| Thought {
            depth: this.pending.len() - 1,
            kind,
            subject: this.job.grounding.step_name(op),
        });
    }

    /// Goes on with a frame, given how its inner frame ended, if one just has.
    async fn resume(&mut self, frame: &mut Frame, inner: Option<bool>) -> Result<Move, NoPlan> {
        match frame {
            Frame::All {
                goals,
                done,
                reversed,
                steps,
            } => {
                let mut going = inner != Some(false);
                while going && let Some(goal) = goals.get(*done) {
                    *done += 1;
                    self.think_of(ThoughtKind::Goal, goal);
                    if self.holds(goal) {
                        continue;
                    }
                    going = self.pending.insert(goal.clone());
                    if going {
                        let (ways, gap) = (self.ways(goal).await, self.gap(goal));
                        return Ok(Ok(Some(Frame::One {
                            goal: goal.clone(),
                            ways,
                            gap,
                            steps: self.route.len(),
                        })));
                    }
                }
                match goals.iter().find(|goal| going && !self.holds(goal)) {
                    None if going => return Ok(Err(true)),
                    None => {}
                    Some(undone) => self.think_of(ThoughtKind::Undone, undone),
                }
                self.undo_to(*steps);
                if goals.len() < 2 || std::mem::replace(reversed, true) {
                    return Ok(Err(false));
                }
                goals.reverse();
                *done = 0;
                Ok(Ok(None))
            }
            Frame::One {
                goal,
                ways,
                gap,
                steps,
            } => {
                if let Some(ready) = inner
                    && let Some(way) = ways.pop()
                {
                    let taken = ready && way.op.map_or(Ok(true), |op| self.take(op))?;
                    if taken && self.holds(goal) {
                        return Ok(Err(true));
                    } else if taken && self.gap(goal) < *gap {
                        // A number has moved the right way, but not yet far enough.
                        (*ways, *gap, *steps) =
                            (self.ways(goal).await, self.gap(goal), self.route.len());
                    }
                    self.undo_to(*steps);
                }
                let Some(way) = ways.last_mut() else {
                    return Ok(Err(false));
                };
                if self.job.count(Stats::default()) == 0 {
                    return Err(Limit::Expansions.into());
                }
                self.job.count(Stats {
                    expanded: 1,
                    ..Stats::default()
                });
                if let Some(op) = way.op {
                    self.think_of_step(ThoughtKind::Consider, op);
                }
                Ok(Ok(Some(self.all(std::mem::take(&mut way.needs)))))
            }
        }
    }

    /// Takes a step, unless a constraint forbids it.
    fn take(&mut self, op: OpId) -> Result<bool, Invalid> {
        let (task, end) = (self.job.task, self.states.len());
        self.states.extend_from_within(end - task.words..);
        let (before, after) = self.states[end - task.words..].split_at_mut(task.words);
        let outcome = task.try_step(op, before, after, &mut self.scratch);
        let taken = self.job.allowed(op, outcome)?.is_some();
        if taken {
            self.think_of_step(ThoughtKind::Action, op);
            self.route.push(op);
        }
        self.undo_to(self.route.len());
        Ok(taken)
    }

    fn gap(&self, goal: &Test) -> u128 {
        goal.gap(&self.job.task.vars, self.state())
    }

    /// The ways to a goal. Those with the fewest unmet needs come last, to be tried first.
    async fn ways(&self, goal: &Test) -> Vec<Way> {
        let task = self.job.task;
        let without_step = |needs: &[Test]| {
            let needs = needs.iter().filter(|need| !need.is_check());
            Way {
                op: None,
                needs: needs.cloned().collect(),
            }
        };
        let mut ways = match goal {
            Test::And(parts) => vec![without_step(parts)],
            Test::Or(cases) => {
                let written = cases.chunks(1).filter(|case| !case[0].is_check());
                written.map(without_step).collect()
            }
            &Test::Fact(fact) if task.vars.var_of(fact).derived => {
                let var = task.vars.var_id(fact);
                let rules = task.rules.rules.iter();
                let rules = rules.filter(|rule| task.vars.var_id(rule.head) == var);
                let body = |rule: &crate::task::Rule| {
                    if rule.head == fact {
                        rule.body.clone()
                    } else {
                        rule.body.negated(&task.vars)
                    }
                };
                rules.map(|rule| without_step(&[body(rule)])).collect()
            }
            _ => self.steps_serving(goal).await,
        };
        self.job.pace.charge(16 * ways.len());
        self.job.count(Stats {
            generated: ways.len() as u64,
            ..Stats::default()
        });
        ways.sort_by_cached_key(|way| way.needs.iter().filter(|need| !self.holds(need)).count());
        ways.reverse();
        ways
    }

    async fn steps_serving(&self, goal: &Test) -> Vec<Way> {
        let task = self.job.task;
        let first_word = task.vars.facts.len() as u32;
        let mut causes = Vec::new();
        goal.for_each_read(&mut |read| match read {
            Read::Needs(fact) => causes.push(fact),
            Read::Variable(fact) => {
                let values = task.vars.var_of(fact).facts();
                causes.extend(values.filter(|&other| !task.vars.holds(other, self.state())));
            }
            Read::Number(word) => causes.push(first_word + word),
        });
        let makers = causes.iter().flat_map(|&cause| &self.makers[cause]);
        let mut ops: Vec<OpId> = makers.copied().collect();
        ops.sort_unstable();
        ops.dedup();
        let mut ways = Vec::new();
        for op in ops {
            self.job.pace.work(256).await;
            let pre = self.job.grounding.preconditions(op);
            let whens = task.ops.extra(op).map_or(&[][..], |extra| &extra.whens);
            let serves = |write: &Write| causes.contains(&write.cause(first_word));
            let serving = whens.iter().filter(|when| when.writes.iter().any(serves));
            let plain = task.ops.effects[op]
                .iter()
                .any(|fact| causes.contains(fact))
                .then_some(&Test::TRUE);
            for condition in plain.into_iter().chain(serving.map(|when| &when.test)) {
                let needs = pre
                    .iter()
                    .chain([condition])
                    .filter(|&need| *need != Test::TRUE);
                ways.push(Way {
                    op: Some(op),
                    needs: needs.cloned().collect(),
                });
            }
        }
        ways
    }
}
