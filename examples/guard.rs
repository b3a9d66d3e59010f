//! A guard walks a round of posts, is interrupted by an intruder, and then resumes where it left off.
//!
//! Each behaviour is a problem with tasks, and the follower pursues the first that has something to
//! do. Within a behaviour, the methods are tried in the order that they are written.

use keep::{Action, Place::*, Task};
use search_core::prelude::*;

ops! {
    pub mod keep {
        enum Place { Barracks, Gate, Wall, Tower, Yard }
        state { at: Place; is_post(Place); checked(Place); intruder(Place); armed; stamina: i64; }

        op walk(to: Place) { pre: at != to, stamina > 0; set: at = to, stamina -= 1; }
        op look_around() { add: checked(at); }
        op rest() { set: stamina += 3; }
        op take_spear() { pre: at == Barracks; add: armed; }
        op drive_off() { pre: armed, intruder(at); del: intruder(at); }

        task go(to: Place) {
            method already_there { pre: at == to; }
            method directly { walk(to); }
            method after_a_rest { rest(); walk(to); }
        }
        task patrol() {
            method each_post { for post: Place if is_post(post) { go(post); look_around(); } go(Barracks); }
        }
        task defend() {
            method fight(place: Place) { pre: armed, intruder(place); go(place); drive_off(); defend(); }
            method arm_first { pre: !armed, any(p: Place) { intruder(p) }; go(Barracks); take_spear(); defend(); }
            method all_clear { pre: all(p: Place) { !intruder(p) }; }
        }
    }
}

problem! {
    pub struct Watch for keep {
        init: at = Barracks, stamina = 3, is_post(Gate), is_post(Wall), is_post(Tower);
        tasks: patrol();
    }
}

/// What the guard does, if an intruder turns up after so many actions.
fn night(alarm_after: usize) -> Result<Vec<Action>, Box<dyn std::error::Error>> {
    let patrol = Watch::new()?;
    // Tasks that are done are due again whenever their problem's goal stops holding.
    let defence = patrol
        .with_tasks([Task::Defend])?
        .with_goal(!keep::intruder(Yard))?;
    let mut guard = Follower::prioritized([defence, patrol.clone()]).planner(Planner::in_order());

    let (mut world, mut done) = (patrol.start(), Vec::new());
    while let Some(action) = guard.next_action(&world)? {
        world = patrol.apply(&world, &action)?;
        done.push(action);
        if done.len() == alarm_after {
            patrol.set(&mut world, keep::intruder(Yard), true)?;
        }
    }
    Ok(done)
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let watch = Watch::new()?;
    println!(
        "The plan for a quiet night:\n{}",
        watch.tree(&Planner::in_order().run(&watch)?)
    );
    println!("\nWith an intruder in the yard after the first post:");
    night(2)?.iter().for_each(|action| println!("  {action}"));
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_round_resumes_at_the_second_post() {
        let done = Vec::from_iter(night(2).unwrap().iter().map(Action::to_string)).join(" ");
        let expected = "walk(Gate) look_around \
            walk(Barracks) take_spear walk(Yard) drive_off \
            rest walk(Wall) look_around walk(Tower) look_around walk(Barracks)";
        assert_eq!(done, expected);
    }
}
