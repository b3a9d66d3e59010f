//! Object types, lists and arguments.

use search_core::prelude::*;

use crate::{cheapest, moves};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
struct City {
    name: String,
}

ops! {
    mod post {
        type City = City;
        type Letter = String;
        state { at(Letter, City); sent(Letter); }
        op send(letter: Letter, from: City) {
            pre: at(letter, from), { format!("{letter}@{}", from.name).len() < 12 };
            add: sent(letter);
        }
    }
}

fn city(name: &str) -> City {
    City {
        name: name.to_owned(),
    }
}

#[test]
fn an_argument_is_never_moved() {
    struct Order {
        letter: String,
        cities: Vec<City>,
    }
    problem! {
        struct Post(home: City, letter: String, order: &Order, others: &[&str]) for post {
            objects {
                City: order.cities.iter().chain([&home]);
                Letter: others.iter().copied().chain([&*letter, &order.letter, "card"]);
            }
            init: at(letter, home), at(&letter, &home), at((letter), home.clone()), at(letter.as_str(), home),
                  at(order.letter, order.cities[0]), at("card", city("Ur")),
                  for other in others { at(other, home), at(*other, home), at(&other, home) };
            goal: sent(letter), sent(order.letter), sent("card"), at(letter, home), for other in others { sent(other) };
        }
    }
    let order = Order {
        letter: "bill".into(),
        cities: vec![city("Ur")],
    };
    assert_eq!(
        cheapest(Post::new(city("Ely"), "note".into(), &order, &["a", "b"])),
        Some(5)
    );
    assert_eq!(
        cheapest(Post::new(
            city("Constantinople"),
            "note".into(),
            &order,
            &[]
        )),
        None
    );
}

#[test]
fn a_list_may_be_empty() {
    problem! { struct Array for post { objects { City: []; Letter: Vec::new(); } goal: all(l: Letter) { !sent(l) }; } }
    problem! { struct Other for post { objects { Letter: std::iter::empty(); City: None } } }
    assert_eq!(cheapest(Array::new()), Some(0));
    assert!(moves(&Other::new().unwrap()).is_empty());
}

#[test]
fn an_unlisted_or_repeated_object_is_named() {
    problem! {
        struct Letters(listed: &[&str], given: &str, wanted: &str) for post {
            objects { City: [city("Ur")]; Letter: listed; }
            init: at(given, city("Ur"));
            goal: sent(wanted);
        }
    }
    let (type_name, object) = (String::from("Letter"), String::from("\"b\""));
    let unknown = ProblemError::UnknownObject {
        type_name: type_name.clone(),
        object: object.clone(),
    };
    assert_eq!(Letters::new(&["a"], "b", "a").unwrap_err(), unknown);
    assert_eq!(Letters::new(&["a"], "a", "b").unwrap_err(), unknown);
    assert_eq!(
        Letters::new(&["b", "a", "b"], "a", "a").unwrap_err(),
        ProblemError::DuplicateObject { type_name, object }
    );
}

ops! {
    mod fleet {
        type Truck = u32;
        type Dock = u32;
        state { free(Dock); parked(Truck, Dock); next: Truck; }
        op park(truck: Truck, dock: Dock) { pre: next == truck, free(dock); add: parked(truck, dock); del: free(dock); }
    }
}

#[test]
fn two_aliases_of_one_type_have_their_own_objects() {
    problem! { struct Yard(dock: u32) for fleet { objects { Dock: 1..3; Truck: 0..2; } init: next = 1, free(dock); } }
    assert_eq!(moves(&Yard::new(1).unwrap()), ["park(1, 1)"]);
    assert_eq!(
        Yard::new(0).unwrap_err(),
        ProblemError::UnknownObject {
            type_name: "Dock".into(),
            object: "0".into()
        }
    );

    problem! { struct Mixed for fleet { objects { Dock: 0..2; Truck: 0..2; } init: next = 1; goal: !free(next); } }
    assert_eq!(
        Mixed::new().unwrap_err(),
        ProblemError::UnknownObject {
            type_name: "Dock".into(),
            object: "next".into()
        }
    );
}

#[test]
fn a_state_may_be_named_like_a_parameter() {
    problem! {
        struct Named(next: u32, free: impl IntoIterator<Item = u32> + Clone) for fleet {
            objects { Truck: [next]; Dock: free.clone(); }
            init: next = next, for free in free { free(free) };
            goal: parked(next, 7), next() == next;
        }
    }
    assert_eq!(cheapest(Named::new(4, [6, 7])), Some(1));
}
