//! Times PDDL, pictures and the explorer on a round of 10, 1,000 and 10,000 rooms.
//! With a folder as its argument, it writes those tasks and their plans there instead.

use std::hint::black_box;
use std::time::{Duration, Instant};

use search_core::explorer::Explorer;
use search_core::pddl::{self, Source};
use search_core::picture::{self, Explored};
use search_core::prelude::*;
use search_core::{NamedStep, Situation};

const DOMAIN: &str = "(define (domain rounds) (:requirements :typing :action-costs)
  (:types hall study - room)
  (:predicates (in ?r - room) (door ?a ?b - room) (lit ?r - room))
  (:functions (length ?a ?b - room) (total-cost))
  (:action walk :parameters (?a ?b - room) :precondition (and (in ?a) (door ?a ?b))
    :effect (and (not (in ?a)) (in ?b) (increase (total-cost) (length ?a ?b))))
  (:action light :parameters (?r - room) :precondition (in ?r)
    :effect (and (lit ?r) (increase (total-cost) 1))))";

/// A ring of rooms that are all to be lit, and a plan of two steps for each.
struct Round {
    texts: [String; 2],
    sources: [Source; 3],
    task: Situation,
    actions: Vec<NamedStep>,
}

impl Round {
    fn new(rooms: usize) -> Self {
        let each = |line: fn(usize, usize) -> String| -> String {
            (0..rooms).map(|a| line(a, (a + 1) % rooms)).collect()
        };
        let objects = each(|a, _| format!("room{a} - {}\n", ["hall", "study"][a % 2]));
        let doors = each(|a, b| {
            let ends = format!("room{a} room{b}");
            format!("(door {ends}) (= (length {ends}) {})\n", 1 + a % 7)
        });
        let goal = each(|a, _| format!("(lit room{a})\n"));
        let problem = format!(
            "(define (problem round) (:domain rounds) (:objects {objects}) \
             (:init (in room0) {doors}) (:goal (and {goal})) (:metric minimize (total-cost)))"
        );
        let plan = each(|a, b| format!("(light room{a})\n(walk room{a} room{b})\n"));
        let sources = [DOMAIN, &problem, &plan].map(|text| Source::new("round", text));
        let task = Situation::new(pddl::read(&sources[0], &sources[1]).unwrap()).unwrap();
        Self {
            actions: pddl::read_plan(&task, &sources[2]).unwrap(),
            texts: [problem, plan],
            sources,
            task,
        }
    }
}

/// The least time of the runs that fit a tenth of a second, and of at least two.
fn time<T>(mut job: impl FnMut() -> T) -> String {
    let (first, mut times) = (Instant::now(), Vec::new());
    while times.len() < 2 || first.elapsed() < Duration::from_millis(100) {
        let began = Instant::now();
        black_box(job());
        times.push(began.elapsed());
    }
    format!("{:.1?}", times.iter().min().unwrap())
}

fn commands(round: &Round, lines: &[&str]) -> String {
    let (mut explorer, cancel) = (Explorer::new(&round.task), Cancel::new());
    time(|| {
        for line in lines {
            black_box(explorer.command(line, &cancel).unwrap());
        }
    })
}

fn explored(round: &Round, states: usize) -> String {
    time(|| {
        let mut explored = Explored::new(&round.task).state_limit(states);
        let search = Search::breadth_first().expansion_limit(states as u64);
        black_box(
            search
                .start(&round.task)
                .with_observer(&mut explored)
                .finish(),
        )
        .ok();
        explored.picture_of_facts().svg()
    })
}

fn main() {
    let rounds = [10, 1_000, 10_000].map(Round::new);
    if let Some(folder) = std::env::args().nth(1).filter(|arg| arg != "--bench") {
        let write =
            |name: &str, text: &str| std::fs::write(format!("{folder}/{name}"), text).unwrap();
        write("domain.pddl", DOMAIN);
        for Round { texts, actions, .. } in &rounds {
            write(&format!("{}.pddl", actions.len() / 2), &texts[0]);
            write(&format!("{}.plan", actions.len() / 2), &texts[1]);
        }
        return;
    }
    let row = |name: &str, measure: &dyn Fn(&Round) -> String| {
        println!(
            "| {name} | {} |",
            rounds.each_ref().map(measure).join(" | ")
        );
    };
    println!("| Rooms | 10 | 1,000 | 10,000 |\n| --- | --: | --: | --: |");
    row("`read`", &|r| {
        time(|| pddl::read(&r.sources[0], &r.sources[1]).unwrap())
    });
    row("`export`", &|r| time(|| pddl::export(&r.task).unwrap()));
    row("`read_plan`", &|r| {
        time(|| pddl::read_plan(&r.task, &r.sources[2]).unwrap())
    });
    row("`validate`", &|r| {
        time(|| r.task.validate(&r.actions).unwrap())
    });
    row("`write_steps`", &|r| {
        let steps = Vec::from_iter(r.actions.iter().map(|action| action.step().clone()));
        time(|| pddl::write_steps(r.task.instance(), &steps))
    });
    row("`Explored`, 50 states, as SVG", &|r| explored(r, 50));
    row("`Explored`, 300 states, as SVG", &|r| explored(r, 300));
    row("`plan_graph` as SVG", &|r| {
        time(|| picture::plan_graph(&r.task, &r.actions).unwrap().svg())
    });
    row("`plan_page`", &|r| {
        time(|| picture::plan_page(&r.task, &r.actions).unwrap())
    });
    row("`Explorer::new`", &|r| time(|| Explorer::new(&r.task)));
    for lines in [
        &["state"][..],
        &["actions"],
        &["do walk(room0, room1)", "undo"],
        &["set lit(room3)", "undo"],
        &["find (in ?a) (door ?a ?b)"],
    ] {
        row(&format!("`{}`", lines.join("`, `")), &|r| {
            commands(r, lines)
        });
    }
    row("Tab after `set lit(ro`", &|r| {
        let explorer = Explorer::new(&r.task);
        time(|| explorer.complete("set lit(ro"))
    });
}
