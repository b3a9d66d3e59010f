//! Puts one problem to every interface.

use std::fmt::{Debug, Display};

use search_core::explorer::Explorer;
use search_core::pddl::{self, Source, Verdict};
use search_core::prelude::*;
use search_core::prompt::Reply;
use search_core::{Situation, picture};

use super::Twist::*;
use super::{Case, Steps};

/// PDDL keeps a thousandth between steps that meet.
const SLACK: f64 = 0.05;
const USE_SCHEDULE: &str = "one at a time";
const NO_TIME_FOR_TASKS: &str = "`tasks` cannot be scheduled";

pub fn exercise<P: Planning<C> + Problem<Cost = C>, C: PlanCost + Display>(
    case: &Case,
    problem: Result<P, ProblemError>,
) {
    let problem = match problem {
        Ok(problem) => problem,
        Err(ProblemError::TasksWithTime)
            if case.has_tasks() && (case.has(Event) || case.has(Deadline)) =>
        {
            return;
        }
        Err(ProblemError::Pddl { message })
            if case.has(Deadline) && message.contains("deadline") =>
        {
            return;
        }
        Err(error) => panic!("{case:?}: {error}"),
    };
    let trial = Trial { case, problem };
    trial.plans();
    trial.follower();
    trial.schedules();
    trial.dispatcher();
    trial.explanations();
    trial.export();
    trial.explorer();
}

struct Trial<'a, P> {
    case: &'a Case,
    problem: P,
}

fn number(cost: impl Display) -> f64 {
    cost.to_string().parse().unwrap()
}

fn text(error: impl Display) -> String {
    error.to_string()
}

impl<P: Planning<C> + Problem<Cost = C>, C: PlanCost + Display> Trial<'_, P> {
    #[track_caller]
    fn require(&self, holds: bool, what: impl Debug) {
        assert!(holds, "{:?}: {what:?}", self.case);
    }

    /// The outcome has the words of `refusal`, or else is the right cost or the proof that there is none.
    #[track_caller]
    fn judge(&self, outcome: Result<f64, String>, is_cheapest: bool, refusal: Option<&str>) {
        let is_right = match (&outcome, refusal, self.case.least_cost()) {
            (Err(error), Some(words), _) => error.contains(words),
            (Err(error), None, None) => error.contains("no plan exists"),
            (&Ok(cost), None, Some(least)) => {
                cost >= least && (cost < least + SLACK || !is_cheapest)
            }
            _ => false,
        };
        self.require(is_right, (outcome, self.case.least_cost(), refusal));
    }

    fn refusal_of_plans(&self) -> Option<&'static str> {
        self.case.needs_schedule().then_some(USE_SCHEDULE)
    }

    fn refusal_of_schedules(&self) -> Option<&'static str> {
        self.case.has_tasks().then_some(NO_TIME_FOR_TASKS)
    }

    #[track_caller]
    fn validated(&self, plan: Result<Plan<State, P::Action, C>, NoPlan>) -> Result<f64, String> {
        let plan = plan.map_err(text)?;
        let cost = self.problem.validate(plan.actions()).map(number);
        self.require(cost == Ok(number(plan.cost())), &cost);
        cost.map_err(text)
    }

    #[track_caller]
    fn shows_text(&self, svg: &str) {
        let document = roxmltree::Document::parse(svg);
        self.require(document.is_ok() && !svg.contains("<script"), svg);
    }

    #[track_caller]
    fn page_shows_text(&self, page: &str) {
        self.require(!page.contains("</svg><script>"), page);
    }

    fn plans(&self) {
        let (problem, refusal) = (&self.problem, self.refusal_of_plans());
        for planner in [Planner::optimal(), Planner::anytime(), Planner::blind()] {
            self.judge(self.validated(planner.run(problem)), true, refusal);
        }
        self.judge(
            self.validated(Planner::optimal().start(problem).finish()),
            true,
            refusal,
        );
        self.judge(self.validated(Planner::fast().run(problem)), false, refusal);
        // These two may give up.
        for (planner, words) in [
            (Planner::in_order(), None),
            (Planner::means_ends(), Some("cannot follow tasks")),
        ] {
            let outcome = planner.run(problem);
            if outcome.as_ref().err() != Some(&NoPlan::GaveUp) {
                let refusal = refusal.or(words.filter(|_| self.case.has_tasks()));
                self.judge(self.validated(outcome), false, refusal);
            }
        }
        if !self.case.has_tasks() {
            let outcome = self.validated(Search::uniform_cost().run(problem));
            self.judge(
                outcome,
                true,
                self.case.has(Wishes).then_some("wishes").or(refusal),
            );
        }
        if let Ok(plan) = problem.solve() {
            self.require(problem.missed(plan.end()) == self.case.missed(), plan.end());
            self.shows_text(&picture::plan_graph(problem, plan.actions()).unwrap().svg());
            self.page_shows_text(&picture::plan_page(problem, plan.actions()).unwrap());
            let rationale = problem
                .why_this(plan.actions())
                .map(|it| it.stages().concat().len());
            self.require(rationale == Ok(plan.len()), rationale);
        } else if refusal.is_some() {
            self.judge(
                problem.why_this(&[]).map(|_| 0.0).map_err(text),
                true,
                Some("use `check_schedule`"),
            );
        }
    }

    fn follower(&self) {
        let (problem, mut follower) = (&self.problem, Follower::new(&self.problem));
        let (mut state, mut actions) = (problem.start(), Vec::new());
        let mut follow = || {
            while let Some(action) = follower.next_action(&state).map_err(text)? {
                state = problem.apply(&state, &action).map_err(text)?;
                actions.push(action);
            }
            problem.validate(&actions).map(number).map_err(text)
        };
        self.judge(follow(), true, self.refusal_of_plans());
    }

    fn schedules(&self) {
        let (problem, refusal) = (&self.problem, self.refusal_of_schedules());
        for (planner, is_cheapest) in [(Planner::optimal(), true), (Planner::fast(), false)] {
            let outcome = planner.schedule(problem).map(|schedule| {
                let cost = problem.check_schedule(&schedule);
                self.require(cost == Ok(schedule.cost()), cost.map(number));
                self.shows_text(&picture::gantt(problem, &schedule).unwrap().svg());
                self.page_shows_text(&picture::schedule_page(problem, &schedule).unwrap());
                let file = Source::new("plan", pddl::write_schedule(problem, &schedule).unwrap());
                let again = pddl::read_schedule(problem, &file).map_err(text);
                let again =
                    again.and_then(|it| problem.check_schedule(&it).map(number).map_err(text));
                self.judge(again, is_cheapest, None);
                if self.case.steps == Steps::Exact {
                    let last = schedule
                        .steps()
                        .iter()
                        .find(|it| text(it.action()).starts_with("deliver"));
                    let whole = problem.apply(&problem.start(), last.unwrap().action());
                    self.require(matches!(whole, Err(StepError::Timed { .. })), whole);
                }
                let missed = problem.missed(&problem.end_of(&schedule).unwrap());
                self.require(!is_cheapest || missed == self.case.missed(), missed);
                number(schedule.cost())
            });
            self.judge(outcome.map_err(text), is_cheapest, refusal);
        }
        if refusal.is_some() {
            let verdict = problem.check_schedule(&Schedule::from_times([]));
            self.judge(verdict.map(number).map_err(text), true, refusal);
        }
    }

    /// Carries out the steps of the best schedule, each of which is over at once.
    fn dispatcher(&self) {
        let mut dispatcher = Dispatcher::new(&self.problem).planner(Planner::optimal());
        let (mut now, mut taken) = (C::default(), Vec::new());
        let mut dispatch = || {
            while !dispatcher.is_done() {
                for (ticket, action) in dispatcher.ready(now)? {
                    dispatcher.finished(ticket);
                    taken.push(action.to_string());
                }
                now = dispatcher.wake_at().unwrap_or(now);
            }
            let best = self.problem.schedule()?;
            let mut planned: Vec<_> = best
                .steps()
                .iter()
                .map(|it| it.action().to_string())
                .collect();
            planned.sort();
            taken.sort();
            self.require(taken == planned, &taken);
            Ok::<_, NoPlan>(number(best.cost()))
        };
        self.judge(dispatch().map_err(text), true, self.refusal_of_schedules());
    }

    fn explanations(&self) {
        let reason = Planner::fast()
            .why_not(&self.problem)
            .map(|it| it.map(text));
        let is_right = match &reason {
            Ok(Some(reason)) => {
                self.case.has(Stuck) && ["home", "delivered"].iter().any(|it| reason.contains(it))
            }
            other => *other == Ok(None) && !self.case.has(Stuck),
        };
        self.require(is_right, reason);
    }

    /// Solves the files, and checks that answer against them and against the problem.
    fn export(&self) {
        let problem = &self.problem;
        let is_timed = self.case.needs_schedule() || self.case.steps == Steps::Lasting;
        let round_trip = || {
            let export = pddl::export(problem).map_err(text)?;
            let files = [export.domain, export.problem].map(|it| Source::new("export", it));
            let copy =
                Situation::new(pddl::read(&files[0], &files[1]).map_err(text)?).map_err(text)?;
            let answer = match is_timed {
                true => pddl::write_schedule(&copy, &copy.schedule().map_err(text)?),
                false => pddl::write_plan(&copy, &copy.solve().map_err(text)?),
            };
            let answer = Source::new("answer", answer.map_err(text)?);
            let verdict = pddl::validate(&files[0], &files[1], &answer)
                .map_err(text)?
                .verdict;
            self.require(matches!(verdict, Verdict::Valid { .. }), verdict);
            match is_timed {
                true => problem
                    .check_schedule(&pddl::read_schedule(problem, &answer).map_err(text)?)
                    .map_err(text),
                false => problem
                    .validate(&pddl::read_plan(problem, &answer).map_err(text)?)
                    .map_err(text),
            }
        };
        // HDDL has no `achieve`, and the inline domain has one in a method.
        let is_refused = self.case.has_tasks() && self.case.steps == Steps::Instant;
        self.judge(
            round_trip().map(number),
            true,
            is_refused.then_some("cannot express `achieve`"),
        );
    }

    fn explorer(&self) {
        let outcome = match Explorer::new(&self.problem).command("plan", &Cancel::new()) {
            Ok(Reply::Say(said) | Reply::Leave(said)) => match said.rsplit_once(", cost ") {
                Some((_, rest)) => Ok(number(rest.split([' ', ',']).next().unwrap())),
                None => Err(said),
            },
            Err(error) => Err(text(error)),
        };
        self.judge(outcome, true, None);
    }
}
