//! Writes each design as `ops!` and `problem!`, and as plain recursive functions.

#[path = "src/design.rs"]
mod design;

use design::{Call, Design, FACTS, NUMBERS, SIZES, Test};

fn list<T>(
    items: impl IntoIterator<Item = T>,
    text: impl Fn(T) -> String,
    separator: &str,
) -> String {
    Vec::from_iter(items.into_iter().map(text)).join(separator)
}

/// A test in the macros, or else in Rust.
fn test(test: &Test, is_rust: bool) -> String {
    match (*test, is_rust) {
        (Test::Fact(at, truth), false) => format!("{}f{at}", if truth { "" } else { "!" }),
        (Test::Fact(at, truth), true) => format!("s.facts[{at}] == {truth}"),
        (Test::AtLeast(at, least), false) => format!("n{at} >= {least}"),
        (Test::AtLeast(at, least), true) => format!("s.numbers[{at}] >= {least}"),
    }
}

fn in_the_macros(design: &Design) -> String {
    let pre = |tests: &[Test]| list(tests, |it| format!("pre: {};", test(it, false)), " ");
    let operator = |(at, it): (usize, &design::Operator)| {
        let (add, del, (number, by)) = (it.add, it.del, it.increase);
        format!(
            "op o{at}() {{ {} add: f{add}; del: f{del}; set: n{number} += {by}; }}",
            pre(it.pre.as_slice())
        )
    };
    let call = |call: &Call| match call {
        Call::Operator(at) => format!("o{at}();"),
        Call::Task(at) => format!("t{at}();"),
    };
    let method = |(at, it): (usize, &design::Method)| {
        format!(
            "method m{at} {{ {} {} }}",
            pre(&it.pre),
            list(&it.body, call, " ")
        )
    };
    let task = |(at, it): (usize, &Vec<_>)| {
        format!(
            "task t{at}() {{ {} }}",
            list(it.iter().enumerate(), method, "\n")
        )
    };
    format!(
        "ops! {{ pub mod agent {{ state {{ {} {} }} {} {} }} }}
        problem! {{ pub struct Agent for agent {{ tasks: t0(); }} }}
        pub fn state(problem: &Agent, from: &Blackboard) -> State {{ let mut s = problem.start(); {} {} s }}",
        list(0..FACTS, |at| format!("f{at};"), " "),
        list(0..NUMBERS, |at| format!("n{at}: i64 = 0;"), " "),
        list(design.operators.iter().enumerate(), operator, "\n"),
        list(design.tasks.iter().enumerate(), task, "\n"),
        list(0..FACTS, |at| format!("problem.set(&mut s, agent::f{at}(), from.facts[{at}]).unwrap();"), "\n"),
        list(0..NUMBERS, |at| format!("problem.set_value(&mut s, agent::n{at}(), from.numbers[{at}]).unwrap();"), "\n"),
    )
}

fn by_hand(design: &Design) -> String {
    const SIGNATURE: &str = "(s: &mut Blackboard, plan: &mut Vec<agent::Action>) -> bool";
    let pre = |tests: &[Test]| list(tests, |it| format!("{} && ", test(it, true)), "");
    let operator = |(at, it): (usize, &design::Operator)| {
        let (add, del, (number, by)) = (it.add, it.del, it.increase);
        format!(
            "fn o{at}{SIGNATURE} {{ {}{{
                s.facts[{del}] = false; s.facts[{add}] = true; s.numbers[{number}] += {by};
                plan.push(agent::Action::O{at}); true
            }} }}",
            pre(it.pre.as_slice())
        )
    };
    let call = |call: &Call| match call {
        Call::Operator(at) => format!("o{at}(s, plan)"),
        Call::Task(at) => format!("t{at}(s, plan)"),
    };
    let method = |it: &design::Method| {
        format!(
            "if {}true {{
                let (before, length) = (*s, plan.len());
                if {} {{ return true; }}
                *s = before; plan.truncate(length);
            }}",
            pre(&it.pre),
            list(&it.body, call, " && ")
        )
    };
    let task = |(at, it): (usize, &Vec<_>)| {
        format!(
            "pub fn t{at}{SIGNATURE} {{ {} false }}",
            list(it, method, "\n")
        )
    };
    list(design.operators.iter().enumerate(), operator, "\n")
        + &list(design.tasks.iter().enumerate(), task, "\n")
}

fn main() {
    let module = |size| {
        let design = Design::with_methods(size);
        let (ours, theirs) = (in_the_macros(&design), by_hand(&design));
        format!(
            "#[allow(dead_code, clippy::all)] mod of_{size} {{ use super::*; {ours} {theirs} }}"
        )
    };
    let path = std::path::Path::new(&std::env::var_os("OUT_DIR").unwrap()).join("designs.rs");
    std::fs::write(path, list(SIZES, module, "\n")).unwrap();
}
