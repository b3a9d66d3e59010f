//! The limits of the whole command, and Ctrl-C.

use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::{Duration, Instant};

use search_core::{Cancel, Limit, Limits};

use crate::args::LimitArgs;
use crate::report::{Report, Status};

/// How often a job that cannot check the limits itself is looked in on.
const TICK: Duration = Duration::from_millis(10);
const SHORT_WAIT: Duration = Duration::from_secs(2);

pub struct Budget {
    began: Instant,
    time: Option<Duration>,
    memory: usize,
    interrupt: Cancel,
}

impl Budget {
    /// Starts the clock, and takes over Ctrl-C and the termination signal.
    pub fn start(limits: &LimitArgs) -> Result<Self, Report> {
        let interrupt = Cancel::new();
        let token = interrupt.clone();
        ctrlc::set_handler(move || token.cancel()).map_err(Report::error)?;
        Ok(Self {
            began: Instant::now(),
            time: limits.time_limit,
            memory: limits.memory_limit.unwrap_or(Limits::DEFAULT_MEMORY),
            interrupt,
        })
    }

    /// What is left for the next phase.
    pub fn limits(&self) -> Limits {
        let limits = Limits::new().memory_limit(self.memory);
        let limits = limits.cancel_on(&self.interrupt);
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

    fn time_left(&self) -> Option<Duration> {
        Some(self.time?.saturating_sub(self.began.elapsed()))
    }

    /// Runs a job that may block, such as reading a pipe, and leaves it behind at a limit.
    pub fn supervise<T: Send + 'static>(
        &self,
        job: impl FnOnce() -> T + Send + 'static,
    ) -> Result<T, Report> {
        let (sender, result) = mpsc::channel();
        let worker = thread::Builder::new().spawn(move || sender.send(job()).is_ok());
        worker.map_err(Report::error)?;
        loop {
            match result.recv_timeout(TICK) {
                Ok(result) => return Ok(result),
                Err(RecvTimeoutError::Disconnected) => {
                    return Err(Report::new(Status::GaveUp).reason("internal error"));
                }
                Err(_) if self.interrupt.is_cancelled() => return Err(Limit::Cancelled.into()),
                Err(_) if self.time_left() == Some(Duration::ZERO) => {
                    return Err(Limit::Time.into());
                }
                Err(RecvTimeoutError::Timeout) => {}
            }
        }
    }
}
