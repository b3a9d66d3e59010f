//! Which searches a strategy runs on a chart, and for how long.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use super::chart::{Chart, Found};
use super::frontier::Order;
use super::{Account, Errand, rollout};
use crate::engines::{Patience, Strategy};
use crate::job::lanes::Lanes;
use crate::job::{Control, Route};
use crate::pace::{Pace, apart};
use crate::search::NoPlan;
use crate::support::lock;

/// The searches for any plan: each with the work that the first does before it starts, and with how
/// many times slower than the first it then goes. The last is fair to every line, so that a plan is
/// found even among endlessly many states.
const LANES: [(Order, u64, u64); 4] = [
    (Order::DepthFirst, 0, 1),
    (Order::Wide, 1 << 16, 1),
    (Order::Deep, 1 << 25, 2),
    (Order::Cheapest, 1 << 20, 12),
];
/// Likewise for the depth-first searches that start again in other orders.
const RESTARTS: (u64, u64) = (1 << 22, 3);
/// The work of the first of those, about a millisecond. Each gets an eighth more than the last.
const FIRST_RESTART: u64 = 1 << 19;
/// The place of the wide search among those.
const WIDE: usize = 1;
/// Depth-first plans wander. To find a shorter one, the wide search may go on for this much work,
/// and this many times what the first plan took.
const SHORTENING: (u64, u64) = (1 << 21, 2);
/// The work that goes into wishes: on each pass of rollouts, about a tenth of a second, and then on
/// a search by cost, which settles a small problem.
const WISHING: (u64, u64) = (1 << 25, 1 << 23);
/// The work that a follower spends on the cheapest plan, and then on any plan.
const SHORT_PATIENCE: (u64, u64) = (1 << 21, 1 << 25);
const LONG_PATIENCE: (u64, u64) = (0, 1 << 29);

pub(super) async fn run(
    errand: Errand<'_>,
    strategy: Strategy,
    control: &Control,
) -> Result<Route, NoPlan> {
    let has_wishes = !errand.situation.wishes().is_empty();
    let (for_cheapest, for_any) = match strategy {
        Strategy::Optimal | Strategy::Blind => {
            return cheapest(errand, None, u64::MAX, control).await;
        }
        Strategy::Anytime => {
            let mut first = any(errand, u64::MAX, control).await?;
            lock(&control.report).improvement = Some(first.choices.clone());
            control.pace.pause().await;
            if has_wishes {
                first = apart(rollout::improve(errand, first, u64::MAX, control)).await?;
            }
            return cheapest(errand, Some(first), u64::MAX, control).await;
        }
        Strategy::Patient(Patience::Short) => SHORT_PATIENCE,
        Strategy::Patient(Patience::Long) => LONG_PATIENCE,
        _ => (0, u64::MAX),
    };
    if for_cheapest > 0 && !has_wishes {
        match cheapest(errand, None, for_cheapest, control).await {
            Err(NoPlan::GaveUp) => {}
            outcome => return outcome,
        }
    }
    let first = any(errand, for_any, control).await?;
    if !has_wishes {
        return Ok(first.choices);
    }
    lock(&control.report).improvement = Some(first.choices.clone());
    let better = apart(rollout::improve(errand, first, WISHING.0, control)).await?;
    cheapest(errand, Some(better), WISHING.1, control).await
}

/// The cheapest plan, or else the best that is known after so much work.
async fn cheapest(
    errand: Errand<'_>,
    known: Option<Found>,
    work: u64,
    control: &Control,
) -> Result<Route, NoPlan> {
    let mut chart = Chart::new(
        errand,
        Order::Cheapest,
        Account::new(control, &control.pace),
    );
    chart.look_below(known.as_ref().map(|known| known.cost));
    let outcome = apart(chart.search(work)).await;
    lock(&control.report).is_unproved = !chart.is_complete;
    match (outcome, known) {
        (Ok(found), _) => Ok(found.choices),
        // What cannot be evaluated is an error only if there is no plan.
        (Err(NoPlan::Stopped(limit)), _) => Err(limit.into()),
        (Err(_), Some(known)) if !chart.has_met_fatal => Ok(known.choices),
        (Err(verdict), _) => Err(verdict),
    }
}

/// Some plan, if about so much work finds one.
async fn any(errand: Errand<'_>, work: u64, control: &Control) -> Result<Found, NoPlan> {
    let (paces, began): ([Pace; LANES.len() + 1], _) = (Default::default(), control.pace.spent());
    let mut lanes = Lanes::new(&control.pace);
    for ((order, delay, slowness), pace) in LANES.into_iter().zip(&paces) {
        // Up to the first choice all would do the same, so the first lane goes that far alone.
        let forced = Arc::new(AtomicU64::new(0));
        let told = (order == Order::DepthFirst).then(|| Arc::clone(&forced));
        let clock = move |spent| delay + (spent - forced.load(Ordering::Relaxed)) * slowness;
        lanes.add_by(pace, clock, async move {
            let mut chart = Chart::new(errand, order, Account::new(control, pace));
            chart.forced_work = told;
            (
                order,
                apart(chart.search(work / slowness)).await,
                chart.has_chosen,
            )
        });
    }
    let pace = &paces[LANES.len()];
    let clock = |spent| RESTARTS.0 + spent * RESTARTS.1;
    lanes.add_by(pace, clock, restarts(errand, control, pace));
    let (order, first, has_chosen) = lanes.next().await.expect("there are lanes");
    let first = first?;
    if !has_chosen || matches!(order, Order::Wide | Order::Cheapest) {
        return Ok(first);
    }
    lanes.retain(|pace| std::ptr::eq(pace, &paces[WIDE]));
    let until = control.pace.spent() + SHORTENING.0 + SHORTENING.1 * (control.pace.spent() - began);
    lock(&control.report).improvement = Some(first.choices.clone());
    let second = lanes.next_before(until).await;
    lock(&control.report).improvement = None;
    Ok(match second {
        Some((_, Ok(second), _)) if second.cost < first.cost => second,
        _ => first,
    })
}

/// A depth-first search that has made one bad choice early may never come back to it, while many short
/// ones in other orders soon avoid it (Gomes, Selman and Kautz, 1998). Giving up is left to the other lanes.
async fn restarts(
    errand: Errand<'_>,
    control: &Control,
    pace: &Pace,
) -> (Order, Result<Found, NoPlan>, bool) {
    let (mut seed, mut work) = (0, FIRST_RESTART);
    loop {
        let order = Order::Shuffled(seed);
        let mut chart = Chart::new(errand, order, Account::new(control, pace));
        match apart(chart.search(work)).await {
            Err(NoPlan::GaveUp) => pace.work(FIRST_RESTART as usize / 8).await,
            outcome => return (order, outcome, chart.has_chosen),
        }
        (seed, work) = (seed.wrapping_add(1), work.saturating_add(work / 8));
    }
}
