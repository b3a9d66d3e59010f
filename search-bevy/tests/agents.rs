//! Agents in small worlds. No test depends on the clock: a budget is either unlimited or zero.

use std::time::Duration;

use bevy_app::prelude::*;
use bevy_ecs::entity_disabling::Disabled;
use bevy_ecs::prelude::*;
use search_bevy::AgentProblem;
use search_bevy::prelude::*;

use woods::Action::{Approach, Chop, Hide};

/// It allows one turn in a frame, and the shortest slice.
const NO_TIME: PlanningBudget = PlanningBudget::per_frame(Duration::ZERO);

ops! {
    mod woods {
        type Tree = Entity;
        state { near(Tree); distance(Tree): i64; wood; safe; }
        op approach(tree: Tree) { add: near(tree); cost: distance(tree); }
        op chop(tree: Tree) { pre: near(tree); add: wood; }
        op hide() { add: safe; }
    }
}

#[derive(Component)]
struct Trunk(i64);

#[derive(Component, Default)]
struct Body {
    near: Option<Entity>,
    has_wood: bool,
    is_scared: bool,
}

problem! {
    struct Errand(body: &Body, trees: &[(Entity, i64)]) for woods {
        objects { Tree: trees.iter().map(|tree| tree.0); }
        init: if body.has_wood { wood } if !body.is_scared { safe }
            for &(tree, far) in trees { distance(tree) = far, if body.near == Some(tree) { near(tree) } };
        goal: wood;
    }
}

fn standing(trees: &Query<(Entity, &Trunk)>) -> Vec<(Entity, i64)> {
    trees.iter().map(|(tree, trunk)| (tree, trunk.0)).collect()
}

fn read(
    In(agent): In<Entity>,
    bodies: Query<&Body>,
    trees: Query<(Entity, &Trunk)>,
) -> Result<[Errand; 2]> {
    let errand = Errand::new(bodies.get(agent)?, &standing(&trees))?;
    Ok([errand.with_goal(woods::safe())?, errand])
}

#[derive(Resource, Default)]
struct Log(Vec<String>);

struct Game(App);

impl Game {
    fn new<P: AgentProblem>(plugin: PlanningPlugin<P>) -> Self {
        let name = |action: &P::Action| action.to_string().split('(').next().unwrap().to_owned();
        let mut app = App::new();
        app.insert_resource(PlanningBudget::UNLIMITED)
            .add_plugins(plugin)
            .init_resource::<Log>()
            .add_observer(move |on: On<ActionStarted<P>>, mut log: ResMut<Log>| {
                log.0.push(name(&on.action))
            })
            .add_observer(|on: On<ActionEnded<P>>, mut log: ResMut<Log>| {
                log.0.push(format!("{:?}", on.outcome))
            })
            .add_observer(|_: On<AgentIdle<P>>, mut log: ResMut<Log>| log.0.push("idle".into()))
            .add_observer(|_: On<AgentStuck<P>>, mut log: ResMut<Log>| log.0.push("stuck".into()));
        Self(app)
    }

    /// An agent that reviews in every frame, and two trees, the nearer first.
    fn in_the_woods() -> (Self, Entity, [Entity; 2]) {
        let mut game = Self::new(PlanningPlugin::<Errand>::new(read));
        let trees = [1, 5].map(|far| game.spawn(Trunk(far)));
        let agent = game.spawn((Agent::<Errand>::new().review_every(1), Body::default()));
        (game, agent, trees)
    }

    fn spawn(&mut self, bundle: impl Bundle) -> Entity {
        self.0.world_mut().spawn(bundle).id()
    }

    fn entity(&mut self, entity: Entity) -> EntityWorldMut<'_> {
        self.0.world_mut().entity_mut(entity)
    }

    fn get<C: Component<Mutability = bevy_ecs::component::Mutable>>(
        &mut self,
        entity: Entity,
    ) -> Mut<'_, C> {
        self.0.world_mut().get_mut(entity).unwrap()
    }

    /// What happens in so many frames.
    fn run(&mut self, frames: usize) -> String {
        (0..frames).for_each(|_| self.0.update());
        std::mem::take(&mut self.0.world_mut().resource_mut::<Log>().0).join(" ")
    }
}

#[test]
fn an_action_lasts_through_reviews_until_it_is_reported_on() {
    let (mut game, agent, [tree, _]) = Game::in_the_woods();
    assert_eq!(game.run(5), "approach");
    assert_eq!(
        game.get::<Agent<Errand>>(agent).plan(),
        [Approach { tree }, Chop { tree }]
    );
    game.get::<Doing<Errand>>(agent).fail();
    assert_eq!(game.run(1), "Failed approach");
    game.get::<Body>(agent).near = Some(tree);
    game.get::<Doing<Errand>>(agent).finish();
    assert_eq!(game.run(1), "Finished chop");
    game.get::<Body>(agent).has_wood = true;
    game.get::<Doing<Errand>>(agent).finish();
    assert_eq!(game.run(5), "Finished idle");
    game.get::<Body>(agent).has_wood = false;
    assert_eq!(game.run(1), "chop");
}

#[test]
fn a_despawned_target_ends_even_a_committed_action() {
    let (mut game, agent, [near, far]) = Game::in_the_woods();
    game.run(1);
    game.get::<Doing<Errand>>(agent).commit();
    game.entity(near).despawn();
    assert_eq!(game.run(1), "TargetGone approach");
    assert_eq!(
        game.get::<Doing<Errand>>(agent).action(),
        &Approach { tree: far }
    );
    game.entity(far).despawn();
    assert_eq!(game.run(5), "TargetGone stuck");
    let stuck = game.get::<Agent<Errand>>(agent);
    assert!(matches!(
        stuck.error(),
        Some(AgentError::NoPlan(NoPlan::Unsolvable))
    ));
    game.spawn(Trunk(3));
    assert_eq!(game.run(1), "approach");
    assert!(game.get::<Agent<Errand>>(agent).error().is_none());
}

#[test]
fn an_urgent_goal_interrupts_all_but_a_committed_action() {
    let (mut game, agent, _) = Game::in_the_woods();
    game.run(1);
    game.get::<Body>(agent).is_scared = true;
    assert_eq!(game.run(1), "Interrupted hide");
    assert_eq!(game.get::<Agent<Errand>>(agent).goal(), Some(0));
    game.get::<Doing<Errand>>(agent).commit();
    game.get::<Body>(agent).is_scared = false;
    assert_eq!(game.run(5), "");
    assert_eq!(game.get::<Doing<Errand>>(agent).action(), &Hide);
    game.get::<Doing<Errand>>(agent).finish();
    assert_eq!(game.run(1), "Finished approach");
}

#[test]
fn only_a_restart_gives_up_a_working_plan_for_a_better_one() {
    let (mut game, agent, _) = Game::in_the_woods();
    game.run(1);
    game.get::<Agent<Errand>>(agent).restart();
    assert_eq!(game.run(1), "");
    let tree = game.spawn(Trunk(0));
    assert_eq!(game.run(3), "");
    game.get::<Agent<Errand>>(agent).restart();
    assert_eq!(game.run(1), "Interrupted approach");
    assert_eq!(
        game.get::<Doing<Errand>>(agent).action(),
        &Approach { tree }
    );
}

#[test]
fn removing_anything_ends_the_action_once() {
    let (mut game, agent, _) = Game::in_the_woods();
    game.run(1);
    game.entity(agent).remove::<Doing<Errand>>();
    assert_eq!(game.run(1), "Interrupted approach");
    game.entity(agent).insert(Agent::<Errand>::new());
    assert_eq!(game.run(1), "Interrupted approach");
    game.entity(agent).remove::<Agent<Errand>>();
    assert_eq!(game.run(3), "Interrupted");
    game.entity(agent)
        .insert((Agent::<Errand>::new(), Disabled));
    assert_eq!(game.run(3), "");
    game.entity(agent).remove::<Disabled>();
    assert_eq!(game.run(1), "approach");
    game.entity(agent).despawn();
    assert_eq!(game.run(3), "Interrupted");
}

#[test]
fn a_failed_reading_leaves_the_agent_stuck_until_a_review() {
    let (mut game, _, _) = Game::in_the_woods();
    let ghost = game.spawn(Agent::<Errand>::new().review_every(None));
    assert!(game.run(1).contains("stuck"));
    assert!(matches!(
        game.get::<Agent<Errand>>(ghost).error(),
        Some(AgentError::Reading(_))
    ));
    game.entity(ghost).insert(Body::default());
    assert_eq!(game.run(40), "");
    game.get::<Agent<Errand>>(ghost).review();
    assert_eq!(game.run(1), "approach");
}

#[test]
fn a_fixed_step_never_sees_what_the_one_before_has_finished() {
    let (mut game, agent, _) = Game::in_the_woods();
    game.run(1);
    game.get::<Doing<Errand>>(agent).finish();
    game.0.world_mut().run_schedule(FixedLast);
    assert_eq!(game.run(0), "Finished");
}

#[test]
fn a_problem_may_name_an_entity_that_is_long_gone() {
    let remembered = |_: In<Entity>| -> Result<Errand> {
        Ok(Errand::new(&Body::default(), &[(Entity::PLACEHOLDER, 1)])?)
    };
    let mut game = Game::new(PlanningPlugin::<Errand>::new(remembered));
    game.spawn(Agent::<Errand>::new());
    assert_eq!(game.run(5), "approach");
}

#[test]
fn wishes_are_pursued_while_they_pay() {
    let wishful = |In(agent): In<Entity>,
                   bodies: Query<&Body>,
                   trees: Query<(Entity, &Trunk)>|
     -> Result<Errand> {
        let errand = Errand::new(bodies.get(agent)?, &standing(&trees))?;
        Ok(errand
            .with_goal(woods::safe())?
            .with_wishes([(woods::wood(), 5)])?)
    };
    let mut game = Game::new(PlanningPlugin::<Errand>::new(wishful));
    game.spawn((Agent::<Errand>::new().review_every(1), Body::default()));
    game.spawn(Trunk(9));
    assert_eq!(game.run(2), "idle");
    game.spawn(Trunk(2));
    assert_eq!(game.run(2), "approach");
}

ops! {
    mod keep {
        costs: f64;
        state { awake; }
        op look() { add: awake; }
        op listen() { add: awake; }
        task watch() { method both { look(); listen(); } method lazily { listen(); } }
    }
}
problem! { struct Watch for keep { init: awake; tasks: watch(); } }

fn watch(_: In<Entity>) -> Result<Watch> {
    Ok(Watch::new()?)
}

#[test]
fn tasks_move_on_only_when_a_step_is_finished() {
    let mut game = Game::new(PlanningPlugin::<Watch>::new(watch));
    let guard = game.spawn(
        Agent::<Watch>::new()
            .planner(Planner::in_order())
            .review_every(1),
    );
    for _ in 0..2 {
        assert_eq!(game.run(5), "look");
        game.get::<Doing<Watch>>(guard).fail();
        assert_eq!(game.run(5), "Failed look");
        game.get::<Doing<Watch>>(guard).finish();
        assert_eq!(game.run(5), "Finished listen");
        game.get::<Doing<Watch>>(guard).finish();
        assert_eq!(game.run(5), "Finished idle");
        game.get::<Agent<Watch>>(guard).restart();
    }
}

ops! {
    mod shelf {
        type Jar = u32;
        state { on(Jar, Jar); top(Jar); }
        op put(jar: Jar, from: Jar, to: Jar) {
            pre: top(jar), on(jar, from), top(to), jar != to;
            add: on(jar, to), top(from);
            del: on(jar, from), top(to);
        }
    }
}
problem! {
    /// The jars 0, 1 and 2 are the shelf.
    struct Tidy(jars: u32) for shelf {
        objects { Jar: 0..jars; }
        init: top(0), top(1), top(jars - 1), for jar in 3..jars { on(jar, jar - 1) };
        goal: on(3, 0), for jar in 4..jars { on(jar, jar - 1) };
    }
}

fn tidy(_: In<Entity>) -> Result<Building<Tidy>> {
    Ok(Tidy::building(9)?)
}

#[test]
fn a_long_search_starves_neither_others_nor_itself() {
    let (mut game, _, _) = Game::in_the_woods();
    game.0
        .insert_resource(NO_TIME)
        .add_plugins(PlanningPlugin::<Tidy>::new(tidy));
    let slow = game.spawn(Agent::<Tidy>::new().review_every(1));
    let quick =
        [(); 5].map(|()| game.spawn((Agent::<Errand>::new().review_every(None), Body::default())));
    let mut frames = 0;
    while quick
        .iter()
        .any(|&it| !game.entity(it).contains::<Doing<Errand>>())
    {
        game.run(1);
        assert!(game.0.world().resource::<PlanningStats>().decisions <= 1);
        frames += 1;
        assert!(frames < 200);
    }
    assert_eq!(game.get::<Agent<Tidy>>(slow).status(), Status::Thinking);
    while !game.entity(slow).contains::<Doing<Tidy>>() {
        game.run(1);
        frames += 1;
        assert!(frames < 100_000);
    }
    let plan = game.get::<Agent<Tidy>>(slow).plan().to_vec();
    assert_eq!(Tidy::new(9).unwrap().validate(&plan), Ok(5 + 1 + 5));
}

/// Despawns agents and trees between frames and from observers, so in every part of a turn.
#[test]
fn anything_may_be_despawned_at_any_moment() {
    #[derive(Resource)]
    struct Chance(fastrand::Rng);
    type Mortal = Or<(With<Body>, With<Trunk>)>;
    fn strike(mortals: Query<Entity, Mortal>, mut chance: ResMut<Chance>, mut commands: Commands) {
        for mortal in mortals.iter().filter(|_| chance.0.u8(..50) == 0) {
            commands.entity(mortal).try_despawn();
        }
    }

    for budget in [
        NO_TIME,
        PlanningBudget::UNLIMITED,
        PlanningBudget::UNLIMITED.on_task_pool(),
    ] {
        let (mut game, ..) = Game::in_the_woods();
        game.0
            .insert_resource(budget)
            .insert_resource(Chance(fastrand::Rng::with_seed(1)))
            .add_systems(Update, strike)
            .add_observer(|_: On<ActionEnded<Errand>>, mut commands: Commands| {
                commands.run_system_cached(strike)
            })
            .add_observer(|on: On<ActionStarted<Errand>>, trees: Query<&Trunk>| {
                assert!(matches!(on.action, Approach { tree } if trees.contains(tree)));
            });
        let mut log = String::new();
        for frame in 0..300 {
            game.spawn(Trunk(300 - frame));
            if frame % 2 == 0 {
                game.spawn((Agent::<Errand>::new().review_every(7), Body::default()));
            }
            log += &game.run(1);
        }
        let count = |word| log.matches(word).count();
        let world = game.0.world_mut();
        let under_way = world.query::<&Doing<Errand>>().iter(world).count();
        assert!(count("TargetGone") > 0 && count("Interrupted") > 0, "{log}");
        assert_eq!(
            count("approach"),
            count("TargetGone") + count("Interrupted") + under_way
        );
    }
}
