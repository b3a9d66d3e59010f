//! A hungry monkey, a chair by the door, and bananas hanging out of reach in the middle of the room.
//!
//! The monkey starts with a ball in its hand. Where it stands, where the chair stands and what it
//! holds each have exactly one value at a time, so they are object-valued state and not facts.

use monkey::{Place, Thing};
use search_core::prelude::*;

ops! {
    pub mod monkey {
        enum Place { Door, Middle }
        enum Thing { Nothing, Ball, Bananas }

        state {
            at: Place;
            chair: Place;
            holding: Thing;
            on_chair;
            hungry;
        }

        op walk(to: Place) {
            pre: !on_chair, at != to;
            set: at = to;
        }

        op push_chair(to: Place) {
            pre: chair == at, !on_chair, at != to;
            set: at = to, chair = to;
        }

        op climb_on_chair() {
            pre: chair == at, !on_chair;
            add: on_chair;
        }

        op drop_ball() {
            pre: holding == Ball;
            set: holding = Nothing;
        }

        op grasp_bananas() {
            pre: chair == Middle, on_chair, holding == Nothing;
            set: holding = Bananas;
        }

        op eat_bananas() {
            pre: holding == Bananas;
            del: hungry;
            set: holding = Nothing;
        }
    }
}

problem! {
    pub struct Lunch for monkey {
        init: at = Door, chair = Door, holding = Ball, hungry;
        goal: !hungry;
    }
}

/// The room from the side, with `caption` beside it.
fn picture(problem: &Lunch, state: &State, caption: &str) -> String {
    let holding = problem.value(state, monkey::holding());
    let is_hungry = problem.holds(state, monkey::hungry());
    let column = |place| if place == Some(Place::Door) { 1 } else { 7 };

    let mut rows = [[' '; 12]; 3];
    if is_hungry && holding != Some(Thing::Bananas) {
        rows[0][column(Some(Place::Middle)) + 1] = ')';
    }
    rows[2][column(problem.value(state, monkey::chair())) + 1] = 'h';
    let at = column(problem.value(state, monkey::at()));
    let (row, at) = if problem.holds(state, monkey::on_chair()) {
        (1, at + 1)
    } else {
        (2, at)
    };
    rows[row][at] = '@';
    rows[row][at - 1] = match holding {
        Some(Thing::Ball) => 'o',
        Some(Thing::Bananas) => '(',
        _ => ' ',
    };
    let [ceiling, middle, floor] = rows.map(String::from_iter);
    format!("|{ceiling}|\n|{middle}|  {caption}\n|{floor}|\n+------------+")
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let problem = Lunch::new()?;
    let plan = Planner::means_ends().run(&problem)?;
    println!(
        "+------------+\n{}",
        picture(
            &problem,
            &problem.start(),
            "@ monkey, o ball, h chair, ) bananas"
        )
    );
    for (_, action, after) in plan.steps() {
        println!("{}", picture(&problem, after, &action.to_string()));
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::monkey::Action::*;
    use super::*;

    #[test]
    fn lunch_takes_five_steps() {
        let problem = Lunch::new().unwrap();
        let steps = [
            PushChair { to: Place::Middle },
            ClimbOnChair,
            DropBall,
            GraspBananas,
            EatBananas,
        ];
        assert_eq!(
            Planner::means_ends().run(&problem).unwrap().actions(),
            steps
        );
        assert_eq!(problem.solve().unwrap().cost(), 5);
    }
}
