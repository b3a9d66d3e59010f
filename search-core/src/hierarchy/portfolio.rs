//! Which searches a strategy runs on a chart, and for how long.

use super::chart::{Chart, Found};
use super::frontier::Order;
use super::{Account, Errand};
use crate::engines::Strategy;
use crate::job::lanes::Lanes;
use crate::job::{Control, Route};
use crate::pace::Pace;
use crate::search::NoPlan;
use crate::support::lock;

pub(super) async fn run(
    errand: Errand<'_>,
    strategy: Strategy,
    control: &Control,
) -> Result<Route, NoPlan> {
    let first = match strategy {
        Strategy::Optimal | Strategy::Blind => None,
        _ => Some(any(errand, control).await?),
    };
    match first {
        Some(first) if strategy != Strategy::Anytime => Ok(first.choices),
        _ => cheapest(errand, first, control).await,
    }
}

/// The cheapest plan, given any other that is known.
async fn cheapest(
    errand: Errand<'_>,
    known: Option<Found>,
    control: &Control,
) -> Result<Route, NoPlan> {
    if let Some(known) = &known {
        lock(&control.report).improvement = Some(known.choices.clone());
        control.pace.pause().await;
    }
    let chart = Chart::new(
        errand,
        Order::Cheapest,
        Account::new(control, &control.pace),
    );
    let mut chart = chart.below(known.as_ref().map(|known| known.cost));
    let outcome = chart.search().await;
    lock(&control.report).is_unproved = !chart.is_complete;
    match (outcome, known) {
        (Err(NoPlan::Unsolvable | NoPlan::GaveUp), Some(known)) | (Ok(known), _) => {
            Ok(known.choices)
        }
        (Err(verdict), _) => Err(verdict),
    }
}

async fn any(errand: Errand<'_>, control: &Control) -> Result<Found, NoPlan> {
    let paces: [Pace; 4] = Default::default();
    let mut lanes = Lanes::new(&control.pace);
    let wanted = std::env::var("ORDERS").unwrap_or("dw".into());
    for (letter, pace) in wanted.chars().zip(&paces) {
        let order = match letter {
            'd' => Order::DepthFirst,
            'w' => Order::Wide,
            'e' => Order::Deep,
            _ => Order::Cheapest,
        };
        lanes.add(pace, 1, async move {
            Chart::new(errand, order, Account::new(control, pace))
                .search()
                .await
        });
    }
    lanes.next().await.expect("there are lanes")
}
