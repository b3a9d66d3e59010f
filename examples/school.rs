//! Driving a son to school when the car's battery is flat, as the General Problem Solver reasons.
//!
//! Means-ends analysis works back from the goal: it picks an operator that would achieve it, and
//! makes that operator's preconditions its new goals. Three variations show the checks that this
//! simple idea needs.
//!
//! Usage: `school [--trace]`. The trace shows each goal and operator in every case, not just the first.

use school::Fact::{self, *};
use search_core::prelude::*;
use std::error::Error;

ops! {
    pub mod school {
        state {
            son_at_home;
            son_at_school;
            car_needs_battery;
            car_works;
            have_money;
            have_phone_book;
            know_phone_number;
            in_communication_with_shop;
            shop_knows_problem;
            shop_has_money;
        }

        op drive_son_to_school() {
            pre: son_at_home, car_works;
            add: son_at_school;
            del: son_at_home;
        }

        op shop_installs_battery() {
            pre: car_needs_battery, shop_knows_problem, shop_has_money;
            add: car_works;
        }

        op tell_shop_problem() {
            pre: in_communication_with_shop;
            add: shop_knows_problem;
        }

        op telephone_shop() {
            pre: know_phone_number;
            add: in_communication_with_shop;
        }

        op look_up_number() {
            pre: have_phone_book;
            add: know_phone_number;
        }

        op give_shop_money() {
            pre: have_money;
            add: shop_has_money;
            del: have_money;
        }

        op ask_phone_number() {
            pre: in_communication_with_shop;
            add: know_phone_number;
        }
    }
}

problem! {
    pub struct Morning(has_phone_book: bool) for school {
        init: son_at_home, car_needs_battery, have_money, if has_phone_book { have_phone_book };
    }
}

/// A title, whether there is a phone book, and the goals in order.
const CASES: [(&str, bool, &[Fact]); 5] = [
    ("An ordinary morning", true, &[SonAtSchool]),
    (
        "The second goal undoes the first",
        true,
        &[HaveMoney, SonAtSchool],
    ),
    (
        "The first goal spends what the second needs",
        true,
        &[SonAtSchool, HaveMoney],
    ),
    (
        "With no phone book, the goals go round in a circle",
        false,
        &[SonAtSchool],
    ),
    ("The goal already holds", true, &[SonAtHome]),
];

fn morning(has_phone_book: bool, goals: &[Fact]) -> Result<Morning, ProblemError> {
    Morning::new(has_phone_book)?.with_goal(Goal::all(goals.iter().copied()))
}

fn main() -> Result<(), Box<dyn Error>> {
    let traces_all = match std::env::args().nth(1).as_deref() {
        None => false,
        Some("--trace") => true,
        Some(_) => return Err("usage: school [--trace]".into()),
    };
    for (number, (title, has_phone_book, goals)) in CASES.into_iter().enumerate() {
        let problem = morning(has_phone_book, goals)?;
        println!(
            "== {title}\nStart: {}\nGoals: {}",
            problem.start(),
            Goal::all(goals.iter().copied())
        );
        let (outcome, thoughts) = Planner::means_ends().run_traced(&problem);
        if traces_all || number == 0 {
            thoughts.iter().for_each(|thought| println!("  {thought}"));
        }
        match (outcome, problem.why_not()) {
            (Ok(plan), _) => println!("{plan}\n"),
            (Err(_), Some(reason)) => println!("No plan: {reason}\n"),
            (Err(failure), None) => println!("{failure}\n"),
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::school::Action::*;
    use super::*;

    #[test]
    fn gives_the_known_answers() {
        let six = [
            LookUpNumber,
            TelephoneShop,
            TellShopProblem,
            GiveShopMoney,
            ShopInstallsBattery,
            DriveSonToSchool,
        ];
        let expected = [Some(&six[..]), None, None, None, Some(&[])];
        for ((title, has_phone_book, goals), expected) in CASES.into_iter().zip(expected) {
            let problem = morning(has_phone_book, goals).unwrap();
            let found = Planner::means_ends().run(&problem).ok();
            assert_eq!(found.as_ref().map(Plan::actions), expected, "{title}");
            let cheapest = expected.map(<[_]>::len).ok_or(NoPlan::Unsolvable);
            assert_eq!(problem.solve().map(|plan| plan.len()), cheapest, "{title}");
        }
    }

    #[test]
    fn the_trace_works_back_from_the_goal() {
        let (_, thoughts) =
            Planner::means_ends().run_traced(&morning(true, &[SonAtSchool]).unwrap());
        let lines: Vec<_> = thoughts.iter().map(ToString::to_string).collect();
        assert_eq!(
            lines[..2],
            ["Goal: son_at_school", "Consider: drive_son_to_school"]
        );
        assert_eq!(lines.last().unwrap(), "Action: drive_son_to_school");
    }
}
