//! `dogoap`'s planner in its best form. Its plugin is left out, the state holds only what changes,
//! names are as short as can be, and no walk leads to open ground.

use std::time::Instant;

use bevy_ecs::prelude::*;
use dogoap::planner::{Node, make_plan};
use dogoap::prelude::{Action as Step, Compare, Datum, Goal, LocalState, Mutator};

use crate::land::{Body, Kind, Site};
use crate::life::{View, life::Action};
use crate::{BUDGET, FORAGERS, Plans};

const AT: &str = "a";
const WOOD: &str = "w";
const BERRIES: &str = "b";
/// It is 0, then 1 with a stew, and 2 once fed.
const MEAL: &str = "m";

#[derive(Component, Default)]
pub struct Doing(Option<Action>);

/// The first action of the cheapest plan, and that plan's cost.
pub fn plan(view: &View, body: &Body) -> (Action, usize) {
    use Compare::{Equals, GreaterThanEquals, LessThanEquals};
    use Datum::{Enum, I64};
    let (mut actions, mut steps) = (Vec::new(), Vec::new());
    let mut add = |action, cost: u32, needs: &[(&str, Compare)], changes: &[Mutator]| {
        // Its name is its position.
        let mut step = Step::new(char::from(actions.len() as u8).encode_utf8(&mut [0; 4]));
        step.preconditions = needs
            .iter()
            .map(|(key, it)| ((*key).into(), it.clone()))
            .collect();
        steps.push(
            changes
                .iter()
                .cloned()
                .fold(step, Step::add_mutator)
                .set_cost(cost as usize),
        );
        actions.push(action);
    };
    let set = |key: &str, value| Mutator::Set(key.into(), value);
    let gain = |key: &str, amount| Mutator::Increment(key.into(), I64(amount));
    for (from, &(site, kind, position)) in view.places.iter().enumerate() {
        let here = (AT, Equals(Enum(from)));
        for (to, &(other, kind, there)) in view.places.iter().enumerate() {
            if to != from && kind.is_some() {
                let (cost, needs) = (position.distance(there) + 1, std::slice::from_ref(&here));
                add(
                    Action::Walk { to: other },
                    cost,
                    needs,
                    &[set(AT, Enum(to))],
                );
            }
        }
        match kind {
            Some(Kind::Tree) => add(
                Action::Chop { site },
                4,
                &[here, (WOOD, LessThanEquals(I64(1)))],
                &[gain(WOOD, 1)],
            ),
            Some(Kind::Bush) => add(
                Action::Pick { site },
                2,
                &[here, (BERRIES, LessThanEquals(I64(2)))],
                &[gain(BERRIES, 1)],
            ),
            Some(Kind::Camp) => add(
                Action::Cook { site },
                5,
                &[
                    here,
                    (WOOD, GreaterThanEquals(I64(2))),
                    (BERRIES, GreaterThanEquals(I64(3))),
                ],
                &[gain(WOOD, -2), gain(BERRIES, -3), set(MEAL, I64(1))],
            ),
            None => {}
        }
    }
    add(
        Action::Eat,
        1,
        &[(MEAL, Equals(I64(1)))],
        &[set(MEAL, I64(2))],
    );

    let start = LocalState::new()
        .with_datum(AT, Enum(view.here))
        .with_datum(WOOD, I64(body.wood))
        .with_datum(BERRIES, I64(body.berries))
        .with_datum(MEAL, I64(body.has_stew.into()));
    let goal = Goal::new().with_req(MEAL, Equals(I64(2)));
    let (nodes, cost) = make_plan(&start, &steps, &goal).expect("a plan");
    let Node::Effect(first) = &nodes[1] else {
        unreachable!("only the first node is a state")
    };
    (actions[usize::from(first.action.as_bytes()[0])], cost)
}

/// Its searches cannot pause, so the last of each frame overruns the budget, and still counts.
pub fn think(
    mut foragers: Query<(Entity, &Body, &mut Doing)>,
    sites: Query<(Entity, &Site)>,
    mut plans: ResMut<Plans>,
    mut order: Local<Vec<Entity>>,
) {
    if order.is_empty() {
        order.extend(foragers.iter().map(|forager| forager.0));
    }
    let began = Instant::now();
    while began.elapsed() < BUDGET {
        let (forager, body, mut doing) = foragers.get_mut(order[plans.0 % FORAGERS]).unwrap();
        doing.0 = Some(plan(&View::new(forager, body, &sites), body).0);
        plans.0 += 1;
    }
}

pub fn act(mut foragers: Query<(&mut Doing, &mut Body)>, mut sites: Query<&mut Site>) {
    for (mut doing, mut body) in &mut foragers {
        (doing.0).take_if(|action| body.carry_out(action, &mut sites).is_some());
    }
}
