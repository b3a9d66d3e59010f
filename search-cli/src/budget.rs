//! The limits of the whole command, and Ctrl-C.

use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::{Duration, Instant};

use search_core::{Cancel, Limit, Limits};

use crate::args::LimitArgs;
use crate::report::{Report, Status};

/// How often a job that cannot check the limits itself is looked in on.
const TICK: Duration = Duration::from_millis(10);

pub struct Budget {
    deadline: Option<Instant>,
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
            deadline: limits
                .time_limit
                .and_then(|t| Instant::now().checked_add(t)),
            memory: limits.memory_limit.unwrap_or(Limits::DEFAULT_MEMORY),
            interrupt,
        })
    }

    /// What is left for the next phase.
    pub fn limits(&self) -> Limits {
        let limits = Limits::new().memory_limit(self.memory);
        let limits = limits.cancel_on(&self.interrupt);
        match self.deadline {
            Some(end) => limits.time_limit(end.saturating_duration_since(Instant::now())),
            None => limits,
        }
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
                Err(_) if self.deadline.is_some_and(|end| Instant::now() >= end) => {
                    return Err(Limit::Time.into());
                }
                Err(RecvTimeoutError::Timeout) => {}
            }
        }
    }
}
