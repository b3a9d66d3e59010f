use search_core::Situation;
use search_core::pddl::{self, ErrorKind, Source, Verdict};
use search_core::prelude::*;

use crate::life::Evening;

const DOMAIN: &str = "(define (domain kitchen)
  (:requirements :hierarchy :typing :method-preconditions :negative-preconditions)
  (:types pot - dish) (:constants wok - pot)
  (:predicates (hot ?d - dish) (served ?d - dish) (lit))
  (:task cook :parameters (?d - dish))
  (:task pair :parameters (?a ?b - dish))
  (:task relay :parameters () :precondition () :effect ())
  (:method in-a-pot :parameters (?p - pot) :task (cook ?p) :precondition (not (hot ?p))
    :subtasks (and (second (serve ?p)) (first (heat ?p))) :ordering (< first second))
  (:method cold :parameters (?d ?other - dish) :task (cook ?d)
    :precondition (hot ?other) :constraints (not (= ?d ?other)) :ordered-subtasks (serve ?d))
  (:method twice :parameters (?d - dish) :task (pair ?d ?d) :subtasks ())
  (:method with-wok :parameters (?d - dish) :task (pair ?d wok) :subtasks (and (cook ?d) (cook wok)))
  (:method by-hand :parameters () :task (relay) :ordered-tasks (and (light) (douse)))
  (:action heat :parameters (?d - dish) :effect (hot ?d))
  (:action serve :parameters (?d - dish) :effect (served ?d))
  (:action light :effect (lit))
  (:action douse :effect (not (lit)))
  (:action toast :precondition (lit) :effect ()))";

fn sources(htn: &str) -> [Source; 2] {
    let problem =
        format!("(define (problem p) (:objects bowl - dish pan - pot) (:htn {htn}) (:init))");
    [Source::new("d", DOMAIN), Source::new("p", problem)]
}

fn task(htn: &str) -> Situation {
    let [domain, problem] = sources(htn);
    Situation::new(pddl::read(&domain, &problem).unwrap()).unwrap()
}

/// The length of a valid plan, or else what is wrong with it.
fn judge(htn: &str, plan: &str) -> Result<usize, String> {
    let [domain, problem] = sources(htn);
    let validation = pddl::validate(&domain, &problem, &Source::new("plan", plan));
    match validation
        .map_err(|error| error.message().to_owned())?
        .verdict
    {
        Verdict::Valid { length, .. } => Ok(length),
        Verdict::Invalid(why) | Verdict::Undecided(why) => Err(why.message().to_owned()),
    }
}

#[test]
fn plans_are_written_in_the_competitions_format_and_validate() {
    let htn = ":ordered-subtasks (and (cook pan) (pair bowl bowl))";
    let problem = task(htn);
    let plan = problem.solve().unwrap();
    let text = pddl::write_plan(&problem, &plan).unwrap();
    let expected = "==>\n0 heat pan\n1 serve pan\nroot 2 3\n2 cook pan -> in-a-pot 0 1\n\
                    3 pair bowl bowl -> twice\n<==\n; cost = 2 (unit cost)\n";
    assert_eq!(text, expected);
    assert_eq!(judge(htn, &text), Ok(2));
    assert_eq!(
        judge(
            htn,
            &format!(
                "\u{feff}found it\r\n{}",
                text.to_uppercase().replace('\n', "\r\n")
            )
        ),
        Ok(2)
    );
    assert_eq!(
        pddl::read_plan(&problem, &Source::new("plan", text)).unwrap(),
        plan.actions()
    );
}

#[test]
fn every_planner_gives_a_plan_that_validates() {
    let networks = [
        ":subtasks (pair bowl wok)",
        ":parameters (?x ?y - dish) :subtasks (and (a (cook ?x)) (b (cook ?y))) :constraints (not (= ?x ?y))",
        ":tasks (and (a (toast)) (b (light)) (c (douse)) (d (cook pan))) :ordering (and (< b c) (< a d))",
    ];
    for htn in networks {
        for planner in [Planner::optimal(), Planner::fast(), Planner::in_order()] {
            let problem = task(htn);
            let plan = planner.run(&problem).unwrap();
            assert_eq!(
                judge(htn, &pddl::write_plan(&problem, &plan).unwrap()),
                Ok(plan.len()),
                "{htn}"
            );
        }
    }
}

#[test]
fn a_constraint_may_name_a_type() {
    let first_step = |constraint| {
        let htn = format!(":parameters (?x - dish) :tasks (heat ?x) :constraints {constraint}");
        let export = pddl::export(&task(&htn)).unwrap();
        let [domain, problem] = [export.domain, export.problem].map(|it| Source::new("export", it));
        let copy = Situation::new(pddl::read(&domain, &problem).unwrap()).unwrap();
        let [own, copied] =
            [task(&htn), copy].map(|it| it.solve().unwrap().actions()[0].to_string());
        assert_eq!(own, copied);
        own
    };
    assert_eq!(first_step("(not (sortof ?x - pot))"), "heat(bowl)");
    assert_eq!(
        first_step("(and (sortof ?x - pot) (not (= ?x wok)))"),
        "heat(pan)"
    );
}

#[test]
fn a_task_that_a_planner_puts_above_the_root_is_seen_through() {
    let plan = |method| {
        format!(
            "==>\n0 light\n1 douse\nroot 3\n3 __top -> __top_method 2\n2 relay -> {method}\n<=="
        )
    };
    assert_eq!(judge(":tasks (relay)", &plan("by-hand 0 1")), Ok(2));
    assert!(judge(":tasks (and (relay) (relay))", &plan("by-hand 0 1")).is_err());
}

#[test]
fn untried_interleavings_allow_no_proof() {
    let htn = ":subtasks (and (relay) (toast))";
    for planner in [
        Planner::optimal(),
        Planner::fast(),
        Planner::anytime(),
        Planner::in_order(),
    ] {
        assert_eq!(planner.run(&task(htn)), Err(NoPlan::GaveUp));
    }
    assert_eq!(
        judge(
            htn,
            "==>\n0 light\n1 toast\n2 douse\nroot 1 3\n3 relay -> by-hand 2 0"
        ),
        Ok(3)
    );

    for (htn, is_proved) in [
        (":subtasks (and (relay) (cook pan))", false),
        (":subtasks (and (toast) (light))", true),
    ] {
        for planner in [Planner::optimal(), Planner::anytime()] {
            let mut run = planner.start(&task(htn));
            assert!(
                run.finish().is_ok() && run.is_proved_optimal() == is_proved,
                "{htn}"
            );
        }
    }
    assert_eq!(
        task(":ordered-subtasks (and (relay) (toast))").solve(),
        Err(NoPlan::Unsolvable)
    );
}

#[test]
fn wrong_decompositions_are_refused_with_their_cause() {
    let htn = ":ordered-subtasks (and (cook bowl) (cook pan))";
    let steps = "==>\n0 serve bowl\n1 heat pan\n2 serve pan\n";
    let cases = [
        (
            "root 3 4\n3 cook bowl -> cold 0\n4 cook pan -> in-a-pot 1 2",
            "`cold` of `cook(bowl)` needs",
        ),
        (
            "root 3 4\n3 cook bowl -> in-a-pot 0\n4 cook pan -> in-a-pot 1 2",
            "has 2 subtasks, not 1",
        ),
        (
            "root 3 4\n3 cook bowl -> in-a-pot 0 1\n4 cook pan -> cold 2",
            "is not for arguments of those types",
        ),
        (
            "root 4\n4 cook pan -> in-a-pot 1 2",
            "step 1 (`serve(bowl)`) lies under no root task",
        ),
        (
            "root 3 4\n3 cook bowl -> cold 0\n4 cook pan -> in-a-pot 0 2",
            "`0` is a subtask twice",
        ),
        ("root 3 9\n3 cook bowl -> cold 0", "no line has the id `9`"),
        (
            "root 3\n3 cook bowl -> colt 0",
            "unknown method of `cook`, `colt`",
        ),
        (
            "root 0\n3 relay -> by-hand 4 1\n4 relay -> by-hand 3 2",
            "lies under no root task",
        ),
        ("3 cook bowl -> cold 0", "a line that begins with `root`"),
    ];
    for (tree, cause) in cases {
        let verdict = judge(htn, &format!("{steps}{tree}\n<=="));
        assert!(
            verdict.as_ref().is_err_and(|why| why.contains(cause)),
            "{tree}: {verdict:?}"
        );
    }
    let swapped = "==>\n1 heat pan\n2 serve pan\n0 serve bowl\nroot 3 4\n3 cook bowl -> cold 0\n4 cook pan -> in-a-pot 1 2";
    assert!(
        judge(htn, swapped)
            .unwrap_err()
            .contains("are not its subtasks, in their order")
    );
    assert_eq!(
        judge(":subtasks (and (cook bowl) (cook pan))", swapped),
        Ok(3)
    );
    assert!(
        judge(htn, "(serve bowl)")
            .unwrap_err()
            .contains("needs its decomposition")
    );
}

#[test]
fn mistakes_in_a_hierarchy_have_a_place() {
    let cases = [
        (
            "(second (serve ?p))",
            "(second (serv ?p))",
            "unknown task or action `serv`",
        ),
        (
            "(second (serve ?p))",
            "(second (serve))",
            "`serve` takes 1 argument, not 0",
        ),
        (
            "(second (serve ?p))",
            "(first (serve ?p))",
            "two subtasks are labelled `first`",
        ),
        (
            "(< first second)",
            "(< first third)",
            "unknown label `third`",
        ),
        (
            "(< first second)",
            "(and (< first second) (second < first))",
            "puts a subtask before itself",
        ),
        (":task (relay)", ":task (light)", "`light` is an action"),
        (":task (relay)", "", "has no `:task`"),
        (
            ":task (cook ?p)",
            ":task (cook ?q)",
            "unknown variable `?q`",
        ),
        ("(:task relay", "(:task heat", "`heat` is defined twice"),
        (
            ":method cold",
            ":method in-a-pot",
            "the method `in-a-pot` is defined twice",
        ),
        (
            ":subtasks ()",
            ":subtasks () :tasks ()",
            "`:tasks` cannot stand beside `:subtasks`",
        ),
        (
            ":ordering (<",
            ":orderin (<",
            "unknown part of a method `:orderin`",
        ),
    ];
    for (right, wrong, cause) in cases {
        let error =
            pddl::read_domain(&Source::new("d", DOMAIN.replacen(right, wrong, 1))).unwrap_err();
        assert!(
            error.message().contains(cause) && error.location().is_some(),
            "{wrong}: {error}"
        );
    }
}

#[test]
fn a_domain_is_read_alone() {
    let file = pddl::read_domain(&Source::new("d", DOMAIN)).unwrap();
    let counts = file
        .domain
        .tasks
        .iter()
        .map(|task| (&*task.name, task.methods.len()));
    assert!(counts.eq([("cook", 2), ("pair", 2), ("relay", 1)]));
    let [_, problem] = sources(":subtasks (relay)");
    assert_eq!(
        file.read_problem(&problem).unwrap().domain.tasks,
        file.domain.tasks
    );
}

ops! {
    mod trips {
        enum Place { Home, Forest, Market }
        state { at: Place; packed; locked; }
        op walk(from: Place, to: Place, _pace: 1..=2) { pre: at == from; set: at = to; cost: 2; }
        op pack() { pre: !locked; add: packed; }
        op lock() { add: locked; }
        task go(to: Place) {
            method stay { pre: at == to; }
            method step(from: Place) { pre: at == from, from != to; walk(from, to, 2); }
        }
        task leave(to: Place) { method step { any_order { lock(); pack(); } go(to); } }
    }
}
problem! { struct Trip for trips { init: at = Home; tasks: leave(Forest), go(Forest), go(Home); } }

#[test]
fn an_export_has_the_same_plans() {
    fn round_trip(problem: &impl Planning) {
        let (export, plan) = (pddl::export(problem).unwrap(), problem.solve().unwrap());
        let [domain, again] = [
            Source::new("d", export.domain),
            Source::new("p", export.problem),
        ];
        let exported = Situation::new(pddl::read(&domain, &again).unwrap()).unwrap();
        assert_eq!(exported.solve().unwrap().cost(), plan.cost());
        let text = Source::new("plan", pddl::write_plan(problem, &plan).unwrap());
        let (length, cost) = (plan.len(), Some(plan.cost()));
        assert_eq!(
            pddl::validate(&domain, &again, &text).unwrap().verdict,
            Verdict::Valid { length, cost }
        );
    }
    round_trip(&Trip::new().unwrap());
    round_trip(&task(
        ":parameters (?x - dish) :subtasks (and (pair ?x wok) (relay)) :constraints (not (= ?x wok))",
    ));

    let refusal = pddl::export(&Evening::new(true, 9).unwrap()).unwrap_err();
    assert_eq!(refusal.kind(), ErrorKind::Unsupported);
    assert_eq!(
        refusal.message(),
        "in `by_buying`: HDDL cannot express `achieve`"
    );
}
