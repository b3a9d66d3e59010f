//! Runs a program, with all that it starts, under a time limit.

use std::fs::{self, File};
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc;
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use rustix::process::{Pid, Signal, kill_process_group};
use wait4::Wait4;

/// How often an interruption is noticed.
const TICK: Duration = Duration::from_millis(50);

pub struct Finished {
    /// `None` if a signal ended it.
    pub code: Option<i32>,
    pub timed_out: bool,
    pub seconds: f64,
    /// The most that the program, or a child that it waited for, had resident.
    pub peak_bytes: u64,
    pub stdout: String,
    pub stderr: String,
}

pub fn run(
    mut command: Command,
    folder: &Path,
    limit: Duration,
    interrupted: &AtomicBool,
) -> Result<Finished> {
    let is_interrupted = || interrupted.load(Ordering::Relaxed);
    let (stdout, stderr) = (folder.join("stdout"), folder.join("stderr"));
    command.current_dir(folder).process_group(0);
    command.stdin(Stdio::null());
    command.stdout(File::create(&stdout)?);
    command.stderr(File::create(&stderr)?);

    let started = Instant::now();
    let child = command.spawn();
    let child = child.with_context(|| format!("cannot run {:?}", command.get_program()))?;
    let group = Pid::from_child(&child);
    let (sender, ended) = mpsc::channel();
    thread::spawn(move || sender.send((child.wait4(), started.elapsed())));
    let (usage, elapsed) = loop {
        let left = limit.saturating_sub(started.elapsed());
        if left.is_zero() || is_interrupted() {
            // This fails only if the whole group has just ended.
            let _ = kill_process_group(group, Signal::KILL);
            break ended.recv()?;
        }
        if let Ok(end) = ended.recv_timeout(left.min(TICK)) {
            break end;
        }
    };
    ensure!(!is_interrupted(), "interrupted");
    let usage = usage?;
    let text = |path| fs::read(path).map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
    Ok(Finished {
        code: usage.status.code(),
        timed_out: elapsed >= limit,
        seconds: elapsed.min(limit).as_secs_f64(),
        peak_bytes: usage.rusage.maxrss,
        stdout: text(stdout)?,
        stderr: text(stderr)?,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_time_out_ends_the_children_too() -> Result<()> {
        let folder = tempfile::tempdir()?;
        let mut shell = Command::new("sh");
        shell.args(["-c", "while :; do echo >> alive; sleep 0.01; done & wait"]);
        let limit = Duration::from_millis(200);
        let finished = run(shell, folder.path(), limit, &AtomicBool::new(false))?;
        assert!(finished.timed_out);
        let beats = || {
            thread::sleep(limit / 2);
            fs::read(folder.path().join("alive")).unwrap_or_default()
        };
        assert_eq!(beats(), beats());
        Ok(())
    }
}
