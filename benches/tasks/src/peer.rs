//! A design in `bevy_bae`, where each task, condition and effect is an entity.

use bevy_app::App;
use bevy_bae::prelude::*;
use bevy_ecs::prelude::*;

use crate::Blackboard;
use crate::design::{Call, Design, Test};

fn fact(at: usize) -> Estr {
    Estr::from(&format!("f{at}"))
}

fn number(at: usize) -> Estr {
    Estr::from(&format!("n{at}"))
}

fn require<'t>(world: &mut World, owner: Entity, tests: impl IntoIterator<Item = &'t Test>) {
    for &test in tests {
        let condition = match test {
            Test::Fact(at, truth) => Condition::eq(fact(at), truth),
            Test::AtLeast(at, least) => Condition::ge(number(at), least as f32),
        };
        world.spawn((condition, ConditionOf(owner)));
    }
}

/// Makes an entity stand for a call, with all beneath it.
fn fill(world: &mut World, design: &Design, entity: Entity, call: Call) {
    match call {
        Call::Operator(at) => {
            let operator = &design.operators[at];
            world.entity_mut(entity).insert(Operator::noop());
            require(world, entity, &operator.pre);
            let (counter, by) = operator.increase;
            let increase = Effect::inc::<f32>(number(counter), by as f32);
            for effect in [
                Effect::set(fact(operator.del), false),
                Effect::set(fact(operator.add), true),
                increase,
            ] {
                world.spawn((effect, EffectOf(entity)));
            }
        }
        Call::Task(at) => {
            world.entity_mut(entity).insert(Select);
            for method in &design.tasks[at] {
                let sequence = world.spawn((Sequence, TaskOf(entity))).id();
                require(world, sequence, &method.pre);
                for &call in &method.body {
                    let child = world.spawn(TaskOf(sequence)).id();
                    fill(world, design, child, call);
                }
            }
        }
    }
}

/// Gives the length of the plan from each start.
pub fn solver(design: &Design, starts: &[Blackboard]) -> impl FnMut(usize) -> usize + use<> {
    let mut app = App::new();
    app.add_plugins(BaePlugin::default());
    let world = app.world_mut();
    let agents = starts.iter().map(|start| {
        let mut props = Props::new();
        (start.facts.iter().enumerate()).for_each(|(at, &it)| props.set(fact(at), it));
        (start.numbers.iter().enumerate()).for_each(|(at, &it)| props.set(number(at), it as f32));
        let agent = world.spawn(props).id();
        fill(world, design, agent, Call::Task(0));
        agent
    });
    let agents: Vec<_> = agents.collect();
    world.flush();
    move |at| {
        let world = app.world_mut();
        world.entity_mut(agents[at]).remove::<Plan>();
        world.trigger(UpdatePlan::new(agents[at]));
        world.flush();
        world.get::<Plan>(agents[at]).map_or(0, |plan| plan.len())
    }
}
