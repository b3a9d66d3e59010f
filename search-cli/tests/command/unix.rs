//! Signals, pipes, links and full disks.

use std::fs::Permissions;
use std::io::Read;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::process::Stdio;
use std::time::Duration;

use rustix::process::{Pid, Signal, kill_process};

use super::*;

#[test]
fn a_signal_keeps_the_best_plan() {
    for signal in [Signal::INT, Signal::TERM] {
        let task = Task::new(ENDLESS, COUNTERS);
        let mut command = task.command("solve d p --anytime --plan-file plan --time-limit 30");
        let command = command.stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut child = command.spawn().unwrap();
        while task.read("plan").is_empty() && child.try_wait().unwrap().is_none() {
            std::thread::sleep(Duration::from_millis(5));
        }
        kill_process(Pid::from_child(&child), signal).unwrap();
        let (out, err) = texts(child.wait_with_output().unwrap(), 0);
        assert!(out.contains("(pay)") && err.contains("cancelled"), "{err}");
        assert_eq!(task.read("plan"), out);
    }
}

#[test]
fn the_verdict_comes_before_the_explanation_and_a_signal_leaves_whole_json() {
    let task = slow_to_explain();
    let mut command = task.command("solve d p --json");
    let command = command.stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = command.spawn().unwrap();
    let (mut text, stdout) = (String::new(), child.stdout.as_mut().unwrap());
    while !text.ends_with(r#""status":"unsolvable""#) {
        assert_eq!(stdout.take(1).read_to_string(&mut text).unwrap(), 1);
    }
    kill_process(Pid::from_child(&child), Signal::INT).unwrap();
    let (rest, err) = texts(child.wait_with_output().unwrap(), 1);
    assert!(err.starts_with("unsolvable: no plan exists\n"), "{err}");
    // The signal was in time to cut the explanation short.
    assert_eq!(rest, "}\n");
    serde_json::from_str::<Value>(&(text + &rest)).unwrap();
}

#[test]
fn the_time_limit_holds_while_input_is_awaited() {
    let task = Task::new(DOMAIN, PROBLEM);
    let (input, _kept_open) = std::io::pipe().unwrap();
    let mut command = task.command("solve d /dev/stdin --time-limit 0.05");
    texts(command.stdin(input).output().unwrap(), 3);
}

#[test]
fn a_closed_pipe_is_no_failure() {
    let task = Task::new(DOMAIN, PROBLEM);
    let (_, closed) = std::io::pipe().unwrap();
    let mut command = task.command("solve d p --plan-file plan");
    command.stderr(closed.try_clone().unwrap()).stdout(closed);
    assert!(command.status().unwrap().success());
    assert_eq!(task.read("plan"), BEST);
}

#[test]
fn a_linked_plan_file_stays_linked() {
    let task = Task::new(DOMAIN, PROBLEM);
    task.write("target", "old");
    symlink("target", task.0.path().join("link")).unwrap();
    task.run("solve d p --plan-file link", 0);
    assert_eq!(task.read("target"), BEST);
}

impl Task {
    /// Runs the command, which the script calls `"$0"`.
    fn shell(&self, script: &str, status: i32) -> (String, String) {
        let mut shell = Command::new("sh");
        shell.args(["-c", script, env!("CARGO_BIN_EXE_search-plan")]);
        texts(shell.current_dir(self.0.path()).output().unwrap(), status)
    }

    fn file_count(&self) -> usize {
        fs::read_dir(self.0.path()).unwrap().count()
    }
}

#[test]
fn a_link_to_nothing_stays_a_link_and_a_loop_is_refused() {
    let task = Task::new(DOMAIN, PROBLEM);
    symlink("target", task.0.path().join("link")).unwrap();
    task.run("solve d p --plan-file link --report target", 2);
    task.run("solve d p --plan-file link", 0);
    assert_eq!(task.read("target"), BEST);
    symlink("loop", task.0.path().join("loop")).unwrap();
    for path in ["loop", "new/", "p/plan", &"x".repeat(5000)] {
        let (out, err) = task.run(&format!("solve d p --plan-file {path}"), 2);
        assert!(out.is_empty() && err.contains("cannot write"), "{err}");
    }
}

#[test]
fn a_plan_file_keeps_its_permissions_and_a_read_only_one_its_text() {
    let task = Task::new(DOMAIN, PROBLEM);
    let path = task.0.path().join("plan");
    for (mode, status, text) in [(0o640, 0, BEST), (0o444, 2, "old")] {
        task.write("plan", "old");
        fs::set_permissions(&path, Permissions::from_mode(mode)).unwrap();
        task.run("solve d p --plan-file plan", status);
        assert_eq!(task.read("plan"), text);
        assert_eq!(
            fs::metadata(&path).unwrap().permissions().mode() & 0o777,
            mode
        );
    }
}

#[test]
fn a_log_that_is_named_as_standard_output_is_not_replaced() {
    let task = Task::new(DOMAIN, PROBLEM);
    task.write("log", "earlier\n");
    task.shell(r#""$0" solve d p --plan-file /dev/stdout >>log"#, 0);
    assert_eq!(task.read("log"), ["earlier\n", BEST, BEST].concat());
}

#[test]
fn a_write_that_fails_leaves_the_old_plan_and_no_draft() {
    let task = Task::new(DOMAIN, PROBLEM);
    task.write("plan", "old");
    let (out, err) = task.shell(r#"ulimit -f 0; exec "$0" solve d p --plan-file plan"#, 2);
    assert!(out == BEST && err.contains("cannot write plan"), "{err}");
    assert_eq!((&*task.read("plan"), task.file_count()), ("old", 3));
}

#[cfg(target_os = "linux")]
#[test]
fn a_full_disk_is_an_error() {
    let task = Task::new(DOMAIN, PROBLEM);
    assert_eq!(task.run("solve d p --plan-file /dev/full", 2).0, BEST);
    let mut command = task.command("solve d p");
    command.stdout(fs::File::create("/dev/full").unwrap());
    assert!(
        texts(command.output().unwrap(), 2)
            .1
            .contains("cannot print")
    );
}

#[test]
fn the_time_limit_holds_while_nobody_reads_the_plan_file() {
    let task = Task::new(DOMAIN, PROBLEM);
    task.shell(
        r#"mkfifo plan; exec "$0" solve d p --plan-file plan --time-limit 0.2"#,
        3,
    );
}

#[test]
fn a_signal_ends_the_wait_for_a_reader() {
    let task = Task::new(DOMAIN, &PROBLEM.replace("elm", &"e".repeat(200_000)));
    let mut command = task.command("solve d p");
    let mut child = command.stdout(Stdio::piped()).spawn().unwrap();
    let mut unread = child.stdout.take().unwrap();
    unread.read_exact(&mut [0]).unwrap();
    kill_process(Pid::from_child(&child), Signal::TERM).unwrap();
    assert_eq!(child.wait().unwrap().code(), Some(3));
}

#[test]
fn a_hangup_that_is_ignored_stays_ignored() {
    let task = Task::new(ENDLESS, COUNTERS);
    let script = r#"trap '' HUP; "$0" solve d p --anytime --plan-file plan --time-limit 1 &
        while [ ! -e plan ] && kill -0 $!; do sleep 0.01; done; kill -HUP $!; wait $!"#;
    assert!(task.shell(script, 0).1.contains("time limit"));
}

#[test]
fn the_memory_limit_covers_reading() {
    let task = Task::new(DOMAIN, PROBLEM);
    for line in [
        "solve d /dev/zero",
        "check /dev/zero p",
        "validate d p /dev/zero",
    ] {
        let (_, err) = task.run(&format!("{line} --memory-limit 8M"), 3);
        assert!(err.contains("memory limit"), "{err}");
    }
}
