//! A line of progress on standard error, if that is a terminal.

use std::borrow::Cow;
use std::io::Write;
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};

pub const REFRESH: Duration = Duration::from_millis(100);

pub struct Progress(ProgressBar);

impl Progress {
    pub fn new() -> Self {
        let bar = ProgressBar::new_spinner();
        if !bar.is_hidden() {
            let style = ProgressStyle::with_template("{spinner} {elapsed:>3} {wide_msg}");
            bar.set_style(style.expect("the template is well formed"));
            bar.enable_steady_tick(REFRESH);
        }
        Self(bar)
    }

    pub fn show(&self, message: impl Into<Cow<'static, str>>) {
        self.0.set_message(message);
    }

    /// Gives way to the planner's own reports, each with the seconds since now.
    pub fn show_log(&self) {
        self.0.set_draw_target(ProgressDrawTarget::hidden());
        let began = Instant::now();
        env_logger::Builder::new()
            .filter_module("search_core", log::LevelFilter::Info)
            .format(move |out, record| {
                writeln!(
                    out,
                    "{:8.3} s {}",
                    began.elapsed().as_secs_f64(),
                    record.args()
                )
            })
            .init();
    }

    /// Takes the line away while something else is printed.
    pub fn aside<T>(&self, print: impl FnOnce() -> T) -> T {
        self.0.suspend(print)
    }

    pub fn clear(&self) {
        self.0.finish_and_clear();
    }
}
