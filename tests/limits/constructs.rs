//! Limits on the planners for time, tasks and wishes, and on the search on demand.

use search_core::Situation;
use search_core::prelude::*;

use crate::strains::ALL;

fn built(name: &str) -> Situation {
    ALL.iter().find(|it| it.0 == name).unwrap().1.1().unwrap()
}

#[test]
fn each_engine_stops_at_each_limit() {
    let token = Cancel::new();
    token.cancel();
    for name in ["shop", "recursion", "wilds"] {
        let problem = built(name);
        for (planner, limit) in [
            (Planner::optimal().memory_limit(3 << 20), Limit::Memory),
            (Planner::optimal().expansion_limit(500), Limit::Expansions),
            (Planner::optimal().cancel_on(&token), Limit::Cancelled),
        ] {
            let stop = match problem.instance().is_timed() {
                true => planner.schedule(&problem).err(),
                false => planner.run(&problem).err(),
            };
            assert_eq!(stop, Some(NoPlan::Stopped(limit)), "{name}");
        }
    }
}

#[test]
fn anytime_has_a_plan_before_it_grounds_a_large_world() {
    let wilds = built("wilds");
    let first = Planner::fast().run(&wilds).unwrap();
    let limited = Planner::anytime()
        .memory_limit(8 << 20)
        .run(&wilds)
        .unwrap();
    assert_eq!(limited.actions(), first.actions());
    let costs: Vec<_> = (Planner::anytime().plans(&wilds).take(2))
        .map(|plan| wilds.validate(plan.actions()).unwrap())
        .collect();
    assert!(costs[0] == first.cost() && costs[1] < costs[0], "{costs:?}");
}
