//! `repl` and `solve --report`.

use std::io::Write;
use std::process::{Child, Stdio};

use super::{BEST, DOMAIN, PROBLEM, Task, texts};

fn repl(task: &Task, script: &str) -> Child {
    let mut command = task.command("repl d p");
    command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped());
    let child = command.spawn().unwrap();
    child
        .stdin
        .as_ref()
        .unwrap()
        .write_all(script.as_bytes())
        .unwrap();
    child
}

#[test]
fn the_explorer_works_through_a_pipe() {
    let script = "\u{feff}actions\r\nfly\r\n\r\ndo (DRIVE ash elm)\nfind (in ?a) (road ?a ?b)\n\
                  set (= (toll elm yew) 5)\nplan\ngoal (and (in ash))\nplan";
    let task = Task::new(DOMAIN, PROBLEM);
    let (out, err) = texts(repl(&task, script).wait_with_output().unwrap(), 0);
    assert_eq!(
        out,
        "\
1. drive(ash, elm)  [cost 3]
2. drive(ash, yew)  [cost 9]
drive(ash, elm)  [cost 3]
  - in(ash)
  + in(elm)
a = elm, b = yew
  ~ toll(elm, yew) = 5 (was 4)
1. drive(elm, yew)
1 step, cost 5 (optimal)
goal: in(ash)
the goal still needs `in(ash)`
no plan exists from here; `explain` says why
"
    );
    assert!(err.starts_with("error: `fly` is not a command"), "{err}");
}

#[cfg(unix)]
#[test]
fn ctrl_c_stops_the_command_and_not_the_explorer() {
    use rustix::process::{Pid, Signal, kill_process};
    use std::io::{BufRead, BufReader};

    let task = Task::new(super::ENDLESS, super::COUNTERS);
    let mut child = repl(&task, "find x = ?n\nplan\nfind y = ?n\n");
    let mut lines = BufReader::new(child.stdout.take().unwrap()).lines();
    assert_eq!(lines.next().unwrap().unwrap(), "n = 0");
    std::thread::sleep(std::time::Duration::from_millis(500));
    kill_process(Pid::from_child(&child), Signal::INT).unwrap();
    assert_eq!(lines.next().unwrap().unwrap(), "n = 1");
    let (_, err) = texts(child.wait_with_output().unwrap(), 0);
    assert_eq!(err, "error: the search was stopped: it was cancelled\n");
}

#[test]
fn a_report_is_written_beside_the_plan() {
    let task = Task::new(DOMAIN, PROBLEM);
    for mode in ["optimal", "anytime"] {
        assert_eq!(
            task.run(&format!("solve d p --{mode} --report {mode}.html"), 0)
                .0,
            BEST
        );
        assert!(
            task.read(&format!("{mode}.html"))
                .contains("2 steps, cost 7")
        );
    }
    for (options, cause) in [
        ("--report nowhere/r.html", "cannot write"),
        ("--report p", "one of the task's files"),
        ("--report r --plan-file ./r", "the same file"),
    ] {
        assert!(
            task.run(&format!("solve d p {options}"), 2)
                .1
                .contains(cause)
        );
    }
}
