//! Reading and grounding a task.

use std::time::{Duration, Instant};

use search_core::Situation;
use search_core::model::Instance;
use search_core::pddl::{self, Reader};
use serde_json::{Map, Value};

use crate::args::Files;
use crate::report::{Report, Status, counted};
use crate::watchdog::Watchdog;

impl Files {
    fn read(&self, watchdog: &Watchdog) -> Result<Instance, pddl::Error> {
        watchdog.progress.show("reading");
        let reader = Reader::within(&watchdog.limits());
        let instance = reader.read(&reader.open(&self.domain)?, &reader.open(&self.problem)?)?;
        watchdog.warn(pddl::warnings(&instance));
        Ok(instance)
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

    pub fn with(&self, name: &'static str, time: Duration) -> Self {
        Self([&self.0[..], &[(name, time)]].concat())
    }

    pub fn add_to(&self, report: Report) -> Report {
        let phases = self.0.iter().map(|&(name, t)| (name, t.as_secs_f64()));
        let text = phases.clone().map(|(name, s)| format!("{name} {s:.3} s"));
        let fields = phases.map(|(name, s)| (name.to_owned(), Value::from(s)));
        let report = report.figures(text.collect::<Vec<_>>().join(", "));
        report.field("seconds", fields.collect::<Map<_, _>>())
    }
}

/// The task is never freed, since that would only delay the exit.
pub fn ground(
    files: &Files,
    watchdog: &Watchdog,
    phases: &mut Phases,
) -> Result<&'static Situation, Report> {
    let instance = phases.time("read", || files.read(watchdog))?;
    watchdog.progress.show("grounding");
    let task = phases.time("ground", || Situation::within(instance, &watchdog.limits()))?;
    Ok(Box::leak(Box::new(task)))
}

/// A timed task has no such figure, since each run that schedules grounds it anew.
pub fn ground_actions(task: &Situation) -> Option<usize> {
    (!task.instance().is_timed()).then(|| task.step_count())
}

pub fn check(files: &Files, watchdog: &Watchdog) -> Result<Report, Report> {
    let mut phases = Phases::default();
    let task = ground(files, watchdog, &mut phases)?;
    let name = &task.instance().name;
    let Some(actions) = ground_actions(task) else {
        let report = Report::new(Status::Valid).output(format!("{name}: a timed task\n"));
        return Ok(phases.add_to(report));
    };
    let report = Report::new(Status::Valid)
        .output(format!("{name}: {}\n", counted(actions, "ground action")))
        .field("ground_actions", actions);
    Ok(phases.add_to(report))
}
