//! Pairs that the errand cannot show.

use search_core::explorer::Explorer;
use search_core::prelude::*;
use search_core::prompt::Reply;

#[test]
fn tasks_with_no_goal_are_not_taken_for_done() {
    ops! { mod yard { state { swept; } op sweep() { add: swept; } task tidy() { method only { sweep(); } } } }
    problem! { struct Chore for yard { tasks: tidy(); } }

    let chore = Chore::new().unwrap();
    let mut dispatcher = Dispatcher::new(&chore);
    assert!(!dispatcher.is_done());
    let errors = [
        dispatcher.ready(0).unwrap_err().to_string(),
        chore
            .check_schedule(&Schedule::from_times([]))
            .unwrap_err()
            .to_string(),
    ];
    assert!(
        errors
            .iter()
            .all(|it| it.ends_with("a problem with `tasks` cannot be scheduled")),
        "{errors:?}"
    );
}

#[test]
fn a_deadline_is_why_a_wish_is_missed() {
    ops! {
        mod cafe {
            state { served; sweet; hands; }
            op sweeten() { pre: !served; add: sweet; uses: hands; duration: 4; }
            op serve() { add: served; uses: hands; duration: 2; }
        }
    }
    problem! { struct Order for cafe { init: hands; goal: served by 5; prefer: sweet worth 50; } }

    let order = Order::new().unwrap();
    let end = order.end_of(&order.schedule().unwrap()).unwrap();
    let reason = order.why_missed(&end, 0).unwrap().to_string();
    assert!(reason.contains("served by 5"), "{reason}");
    let mut explorer = Explorer::new(&order);
    let mut say = |line| match explorer.command(line, &Cancel::new()).unwrap() {
        Reply::Say(text) | Reply::Leave(text) => text,
    };
    assert!(say("plan").ends_with("cost 52, missing 1 wish worth 50 (optimal)"));
    assert_eq!(say("missed 1"), reason);
    assert!(say("goal").contains("the goal still needs `served`"));
}

#[test]
fn tasks_take_each_detour_that_a_wish_pays_for() {
    ops! {
        mod garden {
            type Bed = u32;
            state { weeded(Bed); watered(Bed); full; }
            op weed(bed: Bed) { add: weeded(bed); }
            op fill() { add: full; cost: 2; }
            op water(bed: Bed) { pre: full; add: watered(bed); del: full; }
            task tend(bed: Bed) {
                method briefly { weed(bed); }
                method well { weed(bed); achieve full; water(bed); }
            }
            task round() { method only { for bed: Bed { tend(bed); } } }
        }
    }
    problem! {
        struct Morning for garden {
            objects { Bed: 0..30; }
            tasks: round();
            prefer: for bed in 0..30 { watered(bed) worth if bed % 2 == 0 { 10 } else { 1 } };
        }
    }

    let morning = Morning::new().unwrap();
    let least = 30 + 15 * 3 + 15;
    assert_eq!(Planner::fast().run(&morning).unwrap().cost(), least);
    let limited = Planner::anytime().expansion_limit(20_000);
    let costs: Vec<_> = limited.plans(&morning).map(|plan| plan.cost()).collect();
    assert!(
        costs.is_sorted_by(|a, b| a > b) && costs.ends_with(&[least]),
        "{costs:?}"
    );
    let mut follower = Follower::new(&morning);
    follower.next_action(&morning.start()).unwrap();
    assert_eq!(morning.validate(follower.remaining()), Ok(least));
}
