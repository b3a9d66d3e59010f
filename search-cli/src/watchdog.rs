//! Ends the command: with its result, or from another thread at a limit or a signal.
//!
//! The library keeps the limits by its own count. The watchdog also sees the process's real memory,
//! and covers what cannot look up from its work, such as the wait for a pipe.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError, atomic::AtomicBool, atomic::Ordering};
use std::time::{Duration, Instant};
use std::{process, thread};

use search_core::{Cancel, Limit, Limits, pddl::Warning};
use signal_hook::consts::signal;
use tempfile::TempPath;

use crate::args::LimitArgs;
use crate::progress::Progress;
use crate::report::{Part, Report, Status, print_warnings};

const TICK: Duration = Duration::from_millis(2);
/// How long the work gets to stop by itself, which gives a fuller report.
const GRACE: Duration = Duration::from_millis(10);
/// About how long the system takes to free the memory of a process that exits.
const EXIT_PER_GIB: Duration = Duration::from_millis(75);
/// After a signal, how long the reader of our output gets to take it.
const PATIENCE: Duration = Duration::from_secs(1);
/// The program's own code counts as resident, so a lower limit is left to the library.
const LEAST_RESIDENT: usize = 24 << 20;
const SHORT_WAIT: Duration = Duration::from_secs(2);

/// What an end at this moment must deal with. The command cannot end while this is locked.
#[derive(Default)]
pub struct Standing {
    /// The best result so far.
    pub report: Option<Report>,
    /// A file that is half written. Dropping it deletes it.
    pub draft: Option<TempPath>,
    warnings: Vec<Warning>,
    /// The exit status that goes with a verdict which has been printed already.
    announced: Option<u8>,
}

pub struct Watchdog {
    began: Instant,
    time: Option<Duration>,
    memory: usize,
    signalled: Arc<AtomicBool>,
    cancel: Cancel,
    standing: Mutex<Standing>,
    as_json: bool,
    pub progress: Progress,
}

impl Watchdog {
    /// Starts the clock, and takes over Ctrl-C and the termination signal.
    pub fn start(limits: &LimitArgs, as_json: bool) -> Result<&'static Self, Report> {
        let watchdog: &Self = Box::leak(Box::new(Self {
            began: Instant::now(),
            time: limits.time_limit,
            memory: limits.memory_limit.unwrap_or(Limits::DEFAULT_MEMORY),
            signalled: Arc::default(),
            cancel: Cancel::new(),
            standing: Mutex::default(),
            as_json,
            progress: Progress::new(),
        }));
        for (signal, flag) in [
            (signal::SIGINT, Arc::clone(&watchdog.signalled)),
            (signal::SIGTERM, Arc::clone(&watchdog.signalled)),
            // A write past the limit on a file's size then fails, and does not kill.
            #[cfg(unix)]
            (signal::SIGXFSZ, Arc::default()),
        ] {
            signal_hook::flag::register(signal, flag).map_err(Report::error)?;
        }
        let thread = thread::Builder::new().spawn(|| watchdog.watch());
        thread.map_err(Report::error)?;
        Ok(watchdog)
    }

    /// What is left for the next phase.
    pub fn limits(&self) -> Limits {
        let limits = Limits::new().memory_limit(self.memory);
        let limits = limits.cancel_on(&self.cancel);
        match self.time_left() {
            Some(left) => limits.time_limit(left),
            None => limits,
        }
    }

    /// Limits for work that the result does not need: no longer than the run so far has taken,
    /// or than a short wait.
    pub fn limits_for_extras(&self) -> Limits {
        let time = self.began.elapsed().max(SHORT_WAIT);
        let time = self.time_left().map_or(time, |left| left.min(time));
        self.limits().time_limit(time)
    }

    /// Prints warnings now, since the search may be long, and keeps them for the JSON.
    pub fn warn(&self, warnings: &[Warning]) {
        if !warnings.is_empty() {
            self.standing().warnings.extend_from_slice(warnings);
            self.progress.aside(|| print_warnings(warnings));
        }
    }

    pub fn standing(&self) -> MutexGuard<'_, Standing> {
        self.standing.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Prints a verdict now, and gives an empty report for what may be added to it before the end.
    pub fn announce(&self, verdict: Report) -> Report {
        let (mut standing, rest) = (self.standing(), verdict.blank());
        let verdict = verdict.warned(&std::mem::take(&mut standing.warnings));
        let print = || verdict.print(Part::Opening, self.as_json);
        standing.announced = Some(self.progress.aside(print));
        standing.report = Some(rest.clone());
        rest
    }

    /// Prints the report and exits, unless a limit has already begun to end the command.
    pub fn finish(&self, report: Report) -> ! {
        self.exit(|_| report)
    }

    fn exit(&self, report: impl FnOnce(Option<Report>) -> Report) -> ! {
        let mut standing = self.standing();
        standing.draft = None;
        self.progress.clear();
        let report = report(standing.report.take()).warned(&standing.warnings);
        let code = match standing.announced {
            Some(code) => code.max(report.print(Part::Closing, self.as_json)),
            None => report.print(Part::Whole, self.as_json),
        };
        process::exit(code.into())
    }

    fn time_left(&self) -> Option<Duration> {
        Some(self.time?.saturating_sub(self.began.elapsed()))
    }

    fn is_signalled(&self) -> bool {
        self.signalled.load(Ordering::Relaxed)
    }

    fn watch(&'static self) {
        let limit = self.wait_for_a_limit();
        // Printing blocks if nobody reads, and a signal must still end the command.
        thread::spawn(move || {
            self.exit(|standing| {
                self.cancel.cancel();
                Report::cut_short(standing, limit)
            })
        });
        while !self.is_signalled() {
            thread::sleep(GRACE);
        }
        thread::sleep(PATIENCE);
        process::exit(Status::Stopped.code().into());
    }

    fn wait_for_a_limit(&self) -> Limit {
        let mut signalled_at = None;
        loop {
            thread::sleep(TICK);
            let resident = memory_stats::memory_stats().map_or(0, |memory| memory.physical_mem);
            let now = self.began.elapsed();
            let gone = now + EXIT_PER_GIB.mul_f64(resident as f64 / f64::from(1 << 30));
            if self.is_signalled() {
                self.cancel.cancel();
                signalled_at.get_or_insert(now);
            }
            if resident > self.memory.max(LEAST_RESIDENT) {
                return Limit::Memory;
            } else if signalled_at.is_some_and(|then| now > then + GRACE) {
                return Limit::Cancelled;
            } else if self
                .time
                .is_some_and(|time| gone > time.saturating_add(GRACE))
            {
                return Limit::Time;
            }
        }
    }
}
