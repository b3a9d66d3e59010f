//! Names, types and constants.

use search_core::pddl::{self, Source};
use search_core::prelude::*;

use crate::Outcome;

ops! { pub mod post from "tests/import/files/post.pddl"; }

use post::{Action, Bike, Place, Thing, Van, Vehicle};

problem! {
    struct Round(van: &str, farm: &str, parcels: &[String]) for post {
        objects { Van: [van]; Parcel: parcels; Place: [farm]; }
        init: at(van, Place::Depot), road("depot", farm), road(farm, "DEPOT"),
              for parcel in parcels { at(parcel, farm) };
        goal: all(parcel: Parcel) { at(parcel, Place::Depot) };
    }
}

const MONDAY: &str = "tests/import/files/monday.pddl";

#[test]
fn a_problem_file_gives_typed_actions() -> Outcome {
    let monday = post::load(MONDAY)?;
    let plan = monday.solve()?;
    let pick_up = Action::PickUp {
        the_van: "v1".into(),
        crate_: "box".into(),
        p: "farm".into(),
    };
    assert_eq!((plan.cost(), &plan.actions()[1]), (4, &pick_up));
    assert_eq!(
        format!("{pick_up:?}"),
        "PickUp { the_van: v1, crate_: box, p: farm }"
    );
    assert_eq!(monday.validate(plan.actions())?, 4);

    let untyped = pddl::load("tests/import/files/post.pddl", MONDAY)?;
    assert_eq!(
        pddl::write_plan(&monday, &plan)?,
        pddl::write_plan(&untyped, &untyped.solve()?)?
    );
    Ok(())
}

#[test]
fn names_from_rust_keep_their_spelling_whatever_it_is() -> Outcome {
    let parcels = ["object-2".to_owned(), "Großes Paket".to_owned()];
    let round = Round::new("R2D2", "a) (road ;", &parcels)?;
    let plan = round.solve()?;
    let Action::Move { v, from, to } = &plan.actions()[0] else {
        panic!("{plan}")
    };
    assert_eq!(
        (v.as_str(), from, to.as_str()),
        ("R2D2", &Place::Depot, "a) (road ;")
    );
    assert_eq!(*v, "r2d2");
    assert_eq!(plan.cost(), 6);
    let written = Source::new("plan", pddl::write_plan(&round, &plan)?);
    assert_eq!(pddl::read_plan(&round, &written)?, plan.actions());
    Ok(())
}

#[test]
fn a_subtype_serves_for_its_supertypes() -> Outcome {
    let monday = post::load(MONDAY)?;
    let (van, mut now) = (Van::from("v1"), monday.start());
    let thing: Thing = Vehicle::from(van.clone()).into();
    assert_eq!(post::at(&van, "depot"), post::Fact::At(thing, Place::Depot));
    monday.set(&mut now, post::insured(&van), true)?;
    monday.set(&mut now, post::r#in("box", Bike::from("b1")), true)?;
    assert!(monday.holds(&now, post::load_("b1")));
    assert!(monday.facts(&now).contains(&post::insured("v1")));
    Ok(())
}

#[test]
fn a_name_of_another_type_is_refused() -> Outcome {
    let monday = post::load(MONDAY)?;
    let refusal = monday
        .set(&mut monday.start(), post::insured("b1"), true)
        .unwrap_err();
    assert_eq!(
        refusal.to_string(),
        "`b1` is not among the objects of type `VanOrParcel`"
    );
    let by_bike = Action::PickUp {
        the_van: "b1".into(),
        crate_: "box".into(),
        p: "farm".into(),
    };
    assert!(monday.validate(&[by_bike]).is_err());
    let twice = Round::new("v", "farm", &["a".to_owned(), "A".to_owned()]);
    assert!(matches!(twice, Err(ProblemError::DuplicateObject { .. })));
    Ok(())
}

#[test]
fn a_mistake_in_a_problem_file_shows_its_line() {
    let text = "(define (problem p) (:domain post)\n(:goal (at van depot)))";
    let error = post::Problem::read(&Source::new("p.pddl", text)).unwrap_err();
    assert!(
        error
            .to_string()
            .starts_with("p.pddl:2:12: unknown object `van`"),
        "{error}"
    );
}

#[test]
fn times_need_a_module_that_counts_in_fractions() -> Outcome {
    ops! { mod timed from "tests/import/files/post.pddl" { costs: f64; } }
    let text = "(define (problem p) (:objects v - van farm - place)
        (:init (at v depot) (at 2.5 (road depot farm))) (:goal (at v farm)))";
    let source = Source::new("p.pddl", text);
    assert!(
        post::Problem::read(&source)
            .unwrap_err()
            .to_string()
            .contains("costs: f64;")
    );
    assert_eq!(timed::Problem::read(&source)?.schedule()?.makespan(), 2.501);
    Ok(())
}

#[test]
fn names_that_rust_or_pddl_has_other_uses_for_still_work() -> Outcome {
    ops! { mod awkward from "tests/import/files/awkward.pddl"; }
    problem! {
        struct Odd(word: &str) for awkward {
            objects { String: [word]; }
            init: r#type("none"), stock(word), stock_value(word) = 1;
            goal: self_, _2nd_place;
        }
    }
    for word in [
        "either", "and", "not", "object", "nan", "stock", "-", "?x", "7", "",
    ] {
        let step = awkward::Action::Match {
            self_: awkward::Option::None,
            r#fn: word.into(),
        };
        assert_eq!(Odd::new(word)?.solve()?.actions(), [step]);
    }
    Ok(())
}
