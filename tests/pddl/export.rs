//! Problems written in the macros, as PDDL.

use search_core::pddl::{ErrorKind, Export};

use super::*;

/// Exports a problem, and checks that the copy's best plan is as good a plan of the original.
fn round_trip(problem: &impl Planning, optimum: Option<u64>) -> Export {
    assert_eq!(cheapest(problem), optimum);
    let export = pddl::export(problem).unwrap();
    let copy = Situation::new(read_files(&export.domain, &export.problem).unwrap()).unwrap();
    assert_eq!(cheapest(&copy), optimum, "{}", export.domain);
    if let Ok(plan) = copy.solve() {
        let file = Source::new("plan", pddl::write_plan(&copy, &plan).unwrap());
        let actions = pddl::read_plan(problem, &file).unwrap();
        assert_eq!(problem.validate(&actions).ok(), optimum);
    }
    export
}

fn requirements(export: &Export) -> Vec<&str> {
    let (_, rest) = export.domain.split_once("(:requirements").unwrap();
    rest.split_once(')').unwrap().0.split_whitespace().collect()
}

ops! {
    mod trips {
        type Place = String;

        state {
            here: Place;
            road(Place, Place);
        }

        op go(from: Place, to: Place) {
            pre: here == from, road(from, to), { length(from, to) < 5 };
            set: here = to;
            cost: { length(from, to) };
        }
    }
}

/// Panics where there is no road.
fn length(from: &String, to: &String) -> i64 {
    let [from, to] = [from, to].map(|place| PLACES.iter().position(|p| p == place).unwrap());
    i64::try_from(to.checked_sub(from).unwrap().pow(2)).unwrap()
}

const PLACES: [&str; 9] = [
    "Home",
    "home",
    "HOME-2",
    "",
    "and",
    "a) (b ; ?c",
    "北京",
    "7",
    "int3",
];

problem! {
    struct Journey for trips {
        objects { Place: PLACES.map(String::from); }
        init: here = "Home",
              for (at, from) in PLACES.iter().enumerate() {
                  for to in &PLACES[at + 1..] { road(from.to_string(), to.to_string()) }
              };
        goal: here == "int3";
    }
}

#[test]
fn rust_blocks_object_values_and_any_names_become_strips() {
    let export = round_trip(&Journey::new().unwrap(), Some(8));
    assert_eq!(
        requirements(&export),
        [":strips", ":action-costs", ":typing"]
    );
    assert!(!export.is_numeric && export.problem.is_ascii());
    let objects = read_files(&export.domain, &export.problem).unwrap().members[0].len();
    assert_eq!(objects, PLACES.len());
}

#[test]
fn the_current_start_and_goal_are_written() {
    let journey = Journey::new().unwrap();
    let mut now = journey.start();
    journey
        .set_value(&mut now, trips::here(), "and".to_owned())
        .unwrap();
    let later = journey.starting_at(&now).unwrap();
    round_trip(&later, Some(4));
    let goal = trips::here().is("7".to_owned());
    round_trip(&later.with_goal(goal).unwrap(), Some(3));
}

ops! {
    mod lamps {
        type Lamp = u8;

        state {
            lit(Lamp);
            seen(Lamp);
        }

        never overloaded: count(lamp: Lamp) { lit(lamp) } > 2;
        never adjacent(a: Lamp, b: Lamp): { a + 1 == *b }, lit(a), lit(b);

        op light(lamp: Lamp) {
            add: lit(lamp), seen(lamp);
        }

        op douse(lamp: Lamp) {
            del: lit(lamp);
        }
    }
}

problem! {
    struct Inspection(lamps: u8) for lamps {
        objects { Lamp: 0..lamps; }
        init: lit(0);
        goal: all(lamp: Lamp) { seen(lamp) };
    }
}

#[test]
fn constraints_and_counts_need_no_numbers() {
    // Each lamp is lit, and all but the last two are doused. The first is not yet seen.
    assert!(!round_trip(&Inspection::new(5).unwrap(), Some(8)).is_numeric);
    assert!(
        !pddl::export(&Inspection::new(50).unwrap())
            .unwrap()
            .is_numeric
    );
}

#[test]
fn a_broken_start_may_only_get_better() {
    let inspection = Inspection::new(3).unwrap();
    let mut broken = inspection.start();
    inspection.set(&mut broken, lamps::lit(1), true).unwrap();
    // Lamps 0 and 1 are lit again while their violation lasts, and then 1 makes way for 2.
    round_trip(&inspection.recovering_from(&broken).unwrap(), Some(4));
}

#[test]
fn a_derived_fact_is_no_guard_inside_its_own_recursion() {
    let domain = "(:functions (f ?x)) (:derived (d ?x) (or (d ?x) (> (f ?x) 1)))";
    let instance = read(domain, "(:objects o) (:init (= (f o) 2)) (:goal (d o))");
    round_trip(&Situation::new(instance.unwrap()).unwrap(), Some(0));
}

ops! {
    mod tank {
        state { level: i64; }

        op fill(cans: 1..=3) {
            set: level = min(level + 10 * cans, 45);
            cost: 2 + cans;
        }

        op drain() {
            pre: abs(level - 40) <= 5;
            set: level -= 7;
            cost: level;
        }
    }
}

problem! {
    struct Filling(wanted: i64) for tank {
        init: level = 0;
        goal: level == wanted;
    }
}

problem! {
    struct Even for tank {
        init: level = 1;
        goal: level % 2 == 0;
    }
}

#[test]
fn numbers_that_change_become_numeric_fluents() {
    assert!(round_trip(&Filling::new(38).unwrap(), Some(9 + 45)).is_numeric);
    round_trip(&Filling::new(46).unwrap(), None);
}

#[test]
fn what_pddl_cannot_say_is_refused_by_name() {
    let error = pddl::export(&Even::new().unwrap()).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Unsupported);
    assert!(error.message().contains("`goal`") && error.message().contains("`%`"));
}

#[test]
fn types_that_are_empty_or_have_the_same_objects_stay_well_typed() {
    let domain = "(:types van bike - vehicle) (:predicates (washed ?v - vehicle))
        (:action wash :parameters (?v - van) :effect (washed ?v))
        (:action wipe :parameters (?b - bike) :effect (washed ?b))";
    for (objects, cost) in [("v - van", 1), ("v - van b - bike", 2), ("", 0)] {
        let problem = format!("(:objects {objects}) (:goal (forall (?v - vehicle) (washed ?v)))");
        round_trip(
            &Situation::new(read(domain, &problem).unwrap()).unwrap(),
            Some(cost),
        );
    }
    let domain = "(:types van - vehicle) (:predicates (washed ?v - van))
        (:action wash :parameters (?v - vehicle) :effect (washed ?v))";
    let task = Situation::new(read(domain, "(:objects v - van) (:goal (washed v))").unwrap());
    let export = round_trip(&task.unwrap(), Some(1));
    assert!(!export.domain.contains("- object"), "{}", export.domain);
}

#[test]
fn functions_are_declared_as_numbers() {
    let export = pddl::export(&Filling::new(38).unwrap()).unwrap();
    assert!(
        export.domain.contains("(total-cost)\n    - number)"),
        "{}",
        export.domain
    );
}

ops! {
    mod stairs {
        state { floor: i64; }

        op climb(flights: 1..=2) {
            set: floor += if floor < 3 { flights } else { 1 };
            cost: if flights == 2 { 3 } else { 2 };
        }
    }
}

problem! { struct Ascent for stairs { init: floor = 0; goal: floor == 6; } }

#[test]
fn a_choice_between_numbers_is_split_into_cases() {
    round_trip(&Ascent::new().unwrap(), Some(3 + 3 + 2 + 2));
}

#[test]
fn a_table_with_too_many_rows_is_refused() {
    let domain = "(:predicates (at ?a ?b ?c ?d)) (:functions (f ?x))
        (:action go :parameters (?a ?b ?c ?d) :precondition (at ?a ?b ?c ?d)
          :effect (and (not (at ?a ?b ?c ?d)) (increase (total-cost) (+ (f ?a) (f ?b) (f ?c) (f ?d)))))";
    let objects: String = (0..300).map(|n| format!("o{n} ")).collect();
    let problem = format!("(:objects {objects}) (:goal) (:metric minimize (total-cost))");
    let task = Situation::new(read(domain, &problem).unwrap()).unwrap();
    assert_eq!(pddl::export(&task).unwrap_err().kind(), ErrorKind::TooLarge);
}
