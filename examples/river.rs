//! A man must ferry a fox, a chicken and a sack of grain over a river, one at a time. Left without
//! him, the fox eats the chicken and the chicken eats the grain.
//!
//! The operators say only how the boat moves. One `never` rules out every state in which something
//! is eaten, and leaves ten of the sixteen.
//!
//! Usage: `river [START GOAL]`, each naming who is on the left bank: `MFCG`, `MC`, or `-` for no one.

use river::Bank::{self, Left, Right};
use river::Cargo;
use search_core::prelude::*;
use std::error::Error;

ops! {
    pub mod river {
        enum Bank { Left, Right }
        enum Cargo { Fox, Chicken, Grain }

        state {
            man_at(Bank);
            at(Cargo, Bank);
            eats(Cargo, Cargo);
        }

        never left_alone(a: Cargo, b: Cargo, bank: Bank):
            eats(a, b), at(a, bank), at(b, bank), !man_at(bank);

        op row(from: Bank, to: Bank) {
            pre: man_at(from), from != to;
            add: man_at(to);
            del: man_at(from);
        }

        op carry(cargo: Cargo, from: Bank, to: Bank) {
            pre: man_at(from), at(cargo, from), from != to;
            add: man_at(to), at(cargo, to);
            del: man_at(from), at(cargo, from);
        }
    }
}

/// Where the man is, and where the fox, the chicken and the grain are.
#[derive(Clone, Copy)]
pub struct Scene(Bank, [Bank; 3]);

problem! {
    pub struct Crossing(start: Scene, end: Scene) for river {
        init: eats(Fox, Chicken), eats(Chicken, Grain), man_at(start.0),
              for (cargo, bank) in Cargo::ALL.iter().zip(start.1) { at(cargo, bank) };
        goal: man_at(end.0),
              for (cargo, bank) in Cargo::ALL.iter().zip(end.1) { at(cargo, bank) };
    }
}

const INITIALS: [char; 4] = ['M', 'F', 'C', 'G'];

fn scene(left_bank: &str) -> Result<Scene, String> {
    let left_bank = left_bank.to_uppercase();
    if left_bank != "-" && !left_bank.chars().all(|letter| INITIALS.contains(&letter)) {
        return Err(format!(
            "`{left_bank}` is neither `-` nor some of the letters M, F, C and G"
        ));
    }
    let [man, cargo @ ..] = INITIALS.map(|initial| {
        if left_bank.contains(initial) {
            Left
        } else {
            Right
        }
    });
    Ok(Scene(man, cargo))
}

/// Every plan that visits no state twice, shortest first.
fn plans(problem: &Crossing) -> Vec<Plan<State, river::Action, u64>> {
    Search::breadth_first().all_paths().plans(problem).collect()
}

fn picture(problem: &Crossing, state: &State) -> String {
    let side = |bank| {
        let facts = [river::man_at(bank)]
            .into_iter()
            .chain(Cargo::ALL.map(|cargo| river::at(cargo, bank)));
        let initials = facts.zip(INITIALS).map(|(fact, initial)| {
            if problem.holds(state, fact) {
                initial
            } else {
                '.'
            }
        });
        initials.collect::<String>()
    };
    let water = if problem.holds(state, river::man_at(Left)) {
        r"\_/~~~~"
    } else {
        r"~~~~\_/"
    };
    format!("{} {water} {}", side(Left), side(Right))
}

fn show(start: &str, goal: &str) -> Result<(), Box<dyn Error>> {
    let problem = Crossing::new(scene(start)?, scene(goal)?)?;
    let plans = plans(&problem);
    println!(
        "From {start} to {goal} on the left bank, plans without a loop: {}",
        plans.len()
    );
    for plan in plans {
        println!("\n  {}", picture(&problem, &problem.start()));
        for (_, action, after) in plan.steps() {
            println!("  {}   {action}", picture(&problem, after));
        }
    }
    println!();
    Ok(())
}

fn main() -> std::process::ExitCode {
    let args: Vec<String> = std::env::args().skip(1).collect();
    let outcome = match &args[..] {
        [] => show("MFCG", "-").and_then(|()| show("F", "G")),
        [start, goal] => show(start, goal),
        _ => Err("usage: river [START GOAL], as in `river MFCG -`".into()),
    };
    outcome
        .inspect_err(|error| eprintln!("{error}"))
        .map_or(1, |()| 0)
        .into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn there_are_two_plans_of_seven_crossings() {
        let problem = Crossing::new(scene("MFCG").unwrap(), scene("-").unwrap()).unwrap();
        let plans = plans(&problem);
        assert_eq!(plans.iter().map(Plan::len).collect::<Vec<_>>(), [7, 7]);
        assert_ne!(plans[0], plans[1]);
        assert_eq!(problem.solve().unwrap().cost(), 7);
        assert_eq!(
            picture(&problem, &plans[0].states()[1]),
            r".F.G ~~~~\_/ M.C."
        );
    }

    #[test]
    fn ten_states_are_legal_and_each_leads_to_every_other() {
        let bank = |bits: u8, at: u8| Bank::ALL[usize::from(bits >> at & 1)];
        let scenes = (0..16).map(|bits| Scene(bank(bits, 0), [1, 2, 3].map(|at| bank(bits, at))));
        let (legal, fatal): (Vec<_>, Vec<_>) =
            scenes.partition(|&scene| Crossing::new(scene, scene).is_ok());
        assert_eq!(legal.len(), 10);
        for &start in &legal {
            let solve = |&goal| Crossing::new(start, goal).unwrap().solve();
            assert!(legal.iter().map(solve).all(|plan| plan.is_ok()));
            assert!(
                fatal
                    .iter()
                    .map(solve)
                    .all(|plan| plan == Err(NoPlan::Unsolvable))
            );
        }
    }
}
