//! Reading and grounding a task.

use std::time::{Duration, Instant};

use search_core::Situation;
use search_core::model::Instance;
use search_core::pddl::{self, Source};
use serde_json::{Map, Value};

use crate::args::{Files, LimitArgs};
use crate::budget::Budget;
use crate::progress::Progress;
use crate::report::{Report, Status, counted};

impl Files {
    pub fn read(&self) -> Result<Instance, pddl::Error> {
        pddl::read(&Source::open(&self.domain)?, &Source::open(&self.problem)?)
    }
}

/// How long each phase took.
#[derive(Default)]
pub struct Phases(Vec<(&'static str, Duration)>);

impl Phases {
    pub fn time<T>(&mut self, name: &'static str, phase: impl FnOnce() -> T) -> T {
        let began = Instant::now();
        let result = phase();
        self.0.push((name, began.elapsed()));
        result
    }

    pub fn add_to(&self, report: Report) -> Report {
        let phases = self.0.iter().map(|&(name, t)| (name, t.as_secs_f64()));
        let text = phases.clone().map(|(name, s)| format!("{name} {s:.3} s"));
        let fields = phases.map(|(name, s)| (name.to_owned(), Value::from(s)));
        let report = report.note(text.collect::<Vec<_>>().join(", "));
        report.field("seconds", fields.collect::<Map<_, _>>())
    }
}

pub fn ground(
    files: &Files,
    budget: &Budget,
    progress: &Progress,
    phases: &mut Phases,
) -> Result<Situation, Report> {
    progress.show("reading");
    let files = files.clone();
    let instance = phases.time("read", || budget.supervise(move || files.read()))??;
    progress.show("grounding");
    Ok(phases.time("ground", || Situation::within(instance, &budget.limits()))?)
}

pub fn check(files: &Files, limits: &LimitArgs) -> Result<Report, Report> {
    let mut phases = Phases::default();
    let task = ground(
        files,
        &Budget::start(limits)?,
        &Progress::new(),
        &mut phases,
    )?;
    let (name, actions) = (&task.instance().name, task.step_count());
    let report = Report::new(Status::Valid)
        .output(format!("{name}: {}\n", counted(actions, "ground action")))
        .field("ground_actions", actions);
    Ok(phases.add_to(report))
}
