//! Carries a schedule out on tokio. Each step is a future, which may fail, panic or take too long.

use std::collections::HashMap;
use std::time::Duration;

use search_core::prelude::*;
use tokio::task::JoinSet;
use tokio::time::{Instant, timeout, timeout_at};

/// How often one action may fail before the orchestrator gives up.
const MOST_FAILURES: u32 = 3;

/// Why the goal was not reached. No step is left running, and the dispatcher knows how each ended.
#[derive(Debug, PartialEq)]
pub enum Halt {
    Cancelled,
    KeepsFailing(String),
    NoPlan(NoPlan),
}

enum News {
    Ended(Result<(), String>),
    Cancelled,
}

/// Runs steps side by side until the goal holds. A unit of the problem's time is a second from `began`.
///
/// Dropping this future aborts the steps too, but only `cancel` lets it tell the dispatcher so.
pub async fn carry_out<P, Step>(
    dispatcher: &mut Dispatcher<P>,
    began: Instant,
    patience: Duration,
    mut perform: impl FnMut(&P::Action) -> Step,
    cancel: impl Future<Output = ()> + Send + 'static,
) -> Result<(), Halt>
where
    P: Planning,
    Step: Future<Output = Result<(), String>> + Send + 'static,
{
    let (mut tasks, mut steps, mut failures) = (JoinSet::new(), HashMap::new(), HashMap::new());
    tasks.spawn(async {
        cancel.await;
        News::Cancelled
    });
    let mut halt = None;
    while halt.is_none() {
        // This may plan. Where that takes long, call it in `block_in_place`.
        let ready = dispatcher.ready(began.elapsed().as_secs());
        for (ticket, action) in ready.map_err(Halt::NoPlan)? {
            println!("  {:>2}  {action}", began.elapsed().as_secs());
            let step = timeout(patience, perform(&action));
            let ended = async { News::Ended(step.await.unwrap_or(Err("timed out".into()))) };
            steps.insert(tasks.spawn(ended).id(), (ticket, action));
        }
        if dispatcher.is_done() {
            return Ok(());
        }
        let wake_at = dispatcher
            .wake_at()
            .map(|time| began + Duration::from_secs(time));
        let mut next = match wake_at {
            Some(time) => timeout_at(time, tasks.join_next_with_id())
                .await
                .unwrap_or(None),
            None => tasks.join_next_with_id().await,
        };
        while let Some(joined) = next {
            // A task that panicked or was aborted has failed.
            match joined.unwrap_or_else(|error| (error.id(), News::Ended(Err(error.to_string())))) {
                (_, News::Cancelled) => halt = Some(Halt::Cancelled),
                (id, News::Ended(outcome)) => match (steps.remove(&id), outcome) {
                    (Some((ticket, _)), Ok(())) => dispatcher.finished(ticket),
                    (Some((ticket, action)), Err(why)) => {
                        println!("  {:>2}  {action} fails: {why}", began.elapsed().as_secs());
                        dispatcher.failed(ticket);
                        let count = failures.entry(action.to_string()).or_insert(0);
                        *count += 1;
                        if *count == MOST_FAILURES {
                            halt.get_or_insert(Halt::KeepsFailing(action.to_string()));
                        }
                    }
                    (None, _) => {}
                },
            }
            next = if halt.is_some() {
                tasks.abort_all();
                tasks.join_next_with_id().await
            } else {
                tasks.try_join_next_with_id()
            };
        }
    }
    halt.map_or(Ok(()), Err)
}
