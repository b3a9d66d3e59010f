//! An orchestrator upgrades services that depend on each other, and recovers from a crash midway.
//!
//! The rules of the system are `never` constraints, so no plan passes through a state that breaks
//! one. A crash does not ask, though, and `recovering_from` plans a way out of what it leaves.
//! Each operator has a `duration`, so a `Dispatcher` can run steps side by side. `orchestrator` does
//! that on tokio, through failures, time-outs and cancellation.

mod orchestrator;

use std::error::Error;
use std::future::pending;
use std::time::Duration;

use orchestrator::{Halt, carry_out};
use search_core::prelude::*;
use tokio::time::{Instant, sleep};

/// How long a step may take before it counts as failed.
const PATIENCE: Duration = Duration::from_secs(10);

ops! {
    pub mod cluster {
        enum Service { Database, Cache, Api, Worker, Web }

        state {
            calls(Service, Service);
            running(Service);
            serving(Service);
            upgraded(Service);
            damaged(Service);
            backed_up(Service);
            stores_data(Service);
        }

        never calls_the_dead(client: Service, server: Service):
            calls(client, server), serving(client), !serving(server);
        never ahead_of_its_server(client: Service, server: Service):
            calls(client, server), upgraded(client), !upgraded(server);

        op drain(service: Service) { pre: serving(service); del: serving(service); duration: 2; }
        op stop(service: Service) { pre: running(service), !serving(service); del: running(service); duration: 1; }
        op back_up(service: Service) { pre: stores_data(service), running(service); add: backed_up(service); duration: 5; }
        op upgrade(service: Service) {
            pre: !running(service), !damaged(service), backed_up(service) || !stores_data(service);
            add: upgraded(service);
            duration: 3;
        }
        op restore(service: Service) {
            pre: damaged(service), backed_up(service);
            del: damaged(service);
            duration: 8;
        }
        op start(service: Service) { pre: !running(service), !damaged(service); add: running(service); duration: 1; }
        op admit(service: Service) { pre: running(service); add: serving(service); duration: 1; }
    }
}

problem! {
    pub struct Rollout for cluster {
        init: calls(Api, Database), calls(Api, Cache), calls(Worker, Database), calls(Web, Api),
              stores_data(Database),
              for service in Service::ALL { running(service), serving(service) };
        goal: for service in Service::ALL { upgraded(service), serving(service) };
    }
}

use cluster::{Action, Service};

fn show(rollout: &Rollout, state: &State) {
    for service in Service::ALL {
        let version = if rollout.holds(state, cluster::upgraded(service)) {
            "v2"
        } else {
            "v1"
        };
        let conditions = [
            (cluster::damaged(service), "✗ damaged"),
            (cluster::serving(service), "● serving"),
            (cluster::running(service), "◐ drained"),
        ];
        let condition = conditions
            .iter()
            .find(|(fact, _)| rollout.holds(state, fact))
            .map_or("○ stopped", |found| found.1);
        println!("    {:<9}{version}  {condition}", format!("{service:?}"));
    }
}

/// Prints a plan in stages, whose steps can run side by side.
fn show_stages(rollout: &Rollout, actions: &[Action]) -> Result<(), CheckError> {
    for (stage, number) in rollout.why_this(actions)?.stages().iter().zip(1..) {
        let steps: Vec<_> = stage
            .iter()
            .map(|&step| actions[step].to_string())
            .collect();
        println!("  {number:>2}. {}", steps.join(" | "));
    }
    Ok(())
}

/// The database goes down, and its disk is damaged.
fn crash(rollout: &Rollout, state: &mut State) -> Result<(), ProblemError> {
    rollout.set(state, cluster::running(Service::Database), false)?;
    rollout.set(state, cluster::serving(Service::Database), false)?;
    rollout.set(state, cluster::damaged(Service::Database), true)
}

/// The state just after the worker is back in service.
fn midway(plan: &Plan<State, Action, u64>) -> State {
    let admitted = plan.steps().find(|(_, action, _)| {
        **action
            == Action::Admit {
                service: Service::Worker,
            }
    });
    admitted.map_or(plan.end(), |(_, _, after)| after).clone()
}

/// What goes wrong with one try to upgrade the API.
#[derive(Clone, Copy)]
enum Mishap {
    Fails,
    Hangs,
}

/// A step on a simulated cluster. The cache takes longer to start than was planned.
async fn perform(action: Action, mishap: Option<Mishap>) -> Result<(), String> {
    let seconds = match action {
        Action::Start {
            service: Service::Cache,
        } => 4,
        Action::BackUp { .. } => 5,
        Action::Upgrade { .. } => 3,
        Action::Drain { .. } => 2,
        _ => 1,
    };
    sleep(Duration::from_secs(seconds)).await;
    match mishap {
        None => Ok(()),
        Some(Mishap::Fails) => Err("the health check is red".into()),
        Some(Mishap::Hangs) => pending().await,
    }
}

/// Carries the rollout out, and gives the time at which it is over. An operator may cancel it after
/// some seconds.
fn simulate(
    dispatcher: &mut Dispatcher<Rollout>,
    mishaps: &[Mishap],
    cancel_at: Option<u64>,
) -> Result<u64, Halt> {
    // A paused clock jumps to the next timer, so the simulation takes no real time.
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_time()
        .start_paused(true)
        .build();
    runtime
        .expect("a runtime without I/O starts")
        .block_on(async {
            let (began, mut mishaps) = (Instant::now(), mishaps.iter().copied());
            let step = |&action: &Action| match action {
                Action::Upgrade {
                    service: Service::Api,
                } => perform(action, mishaps.next()),
                _ => perform(action, None),
            };
            let cancel = async move {
                match cancel_at {
                    Some(seconds) => sleep(Duration::from_secs(seconds)).await,
                    None => pending().await,
                }
            };
            carry_out(dispatcher, began, PATIENCE, step, cancel).await?;
            Ok(began.elapsed().as_secs())
        })
}

fn dispatcher(rollout: &Rollout) -> Dispatcher<Rollout> {
    Dispatcher::new(rollout).planner(Planner::optimal())
}

fn main() -> Result<(), Box<dyn Error>> {
    let rollout = Rollout::new()?;
    let plan = rollout.solve()?;
    println!(
        "One step at a time, the rollout takes {} s. Steps on one line are independent:",
        plan.cost()
    );
    show_stages(&rollout, plan.actions())?;

    let makespan = rollout.schedule()?.makespan();
    println!("\nSide by side it takes {makespan} s, if all goes well. Here it does not:");
    match simulate(
        &mut dispatcher(&rollout),
        &[Mishap::Fails, Mishap::Hangs],
        None,
    ) {
        Ok(end) => println!("  {end:>2}  done"),
        Err(halt) => println!("  halted: {halt:?}"),
    }

    println!("\nCancelled after 8 s, it leaves a state that breaks no rule:");
    let mut cancelled = dispatcher(&rollout);
    println!("      {:?}", simulate(&mut cancelled, &[], Some(8)));
    show(&rollout, &cancelled.state());

    let mut now = midway(&plan);
    crash(&rollout, &mut now)?;
    println!("\nJust after the worker is back, the database crashes:");
    show(&rollout, &now);
    if let Err(error) = rollout.starting_at(&now) {
        println!("  Now {error}.");
    }

    let recovery = rollout.recovering_from(&now)?;
    let way_out = recovery.solve()?;
    println!("\nThe way out takes {} s:", way_out.cost());
    show_stages(&recovery, way_out.actions())?;
    show(&rollout, way_out.end());

    let mut too_soon = rollout.start();
    crash(&rollout, &mut too_soon)?;
    if let Some(reason) = rollout.recovering_from(&too_soon)?.why_not() {
        println!("\nHad it crashed before the backup, there would be no plan:\n  {reason}.");
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_service_goes_round_once_and_the_database_is_backed_up() -> Result<(), Box<dyn Error>> {
        let (drain, stop, upgrade, start, admit, back_up) = (2, 1, 3, 1, 1, 5);
        assert_eq!(
            Rollout::new()?.solve()?.cost(),
            5 * (drain + stop + upgrade + start + admit) + back_up
        );
        Ok(())
    }

    #[test]
    fn the_longest_chain_sets_the_time_and_a_failure_adds_one_upgrade() -> Result<(), Box<dyn Error>>
    {
        // The web, the API and the database drain in turn, and are upgraded in the opposite order.
        let (drain, stop, upgrade, start, admit) = (2, 1, 3, 1, 1);
        let (rollout, chain) = (
            Rollout::new()?,
            3 * drain + stop + 3 * upgrade + start + admit,
        );
        assert_eq!(rollout.schedule()?.makespan(), chain);
        let with = |mishaps| simulate(&mut dispatcher(&rollout), mishaps, None);
        assert_eq!(with(&[]), Ok(chain));
        assert_eq!(with(&[Mishap::Fails]), Ok(chain + upgrade));
        assert_eq!(with(&[Mishap::Hangs]), Ok(chain + PATIENCE.as_secs()));
        assert_eq!(
            with(&[Mishap::Fails; 3]),
            Err(Halt::KeepsFailing("upgrade(Api)".into()))
        );
        Ok(())
    }

    #[test]
    fn a_cancelled_rollout_can_be_taken_up_again() -> Result<(), Box<dyn Error>> {
        let rollout = Rollout::new()?;
        let mut first = dispatcher(&rollout);
        assert_eq!(simulate(&mut first, &[], Some(8)), Err(Halt::Cancelled));
        assert_eq!(first.in_flight(), 0);
        let mut second = dispatcher(&rollout.starting_at(&first.state())?);
        assert!(simulate(&mut second, &[], None).is_ok());
        assert!(rollout.is_goal(&second.state()));
        Ok(())
    }

    #[test]
    fn a_crash_after_the_rollout_is_mended_in_place() -> Result<(), Box<dyn Error>> {
        let rollout = Rollout::new()?;
        let mut now = rollout.solve()?.end().clone();
        crash(&rollout, &mut now)?;
        assert!(matches!(
            rollout.starting_at(&now),
            Err(ProblemError::Violated { .. })
        ));
        let service = Service::Database;
        let way_out = rollout.recovering_from(&now)?.solve()?;
        assert_eq!(
            way_out.actions(),
            [
                Action::Restore { service },
                Action::Start { service },
                Action::Admit { service }
            ]
        );
        Ok(())
    }

    #[test]
    fn without_a_backup_the_reason_names_it() -> Result<(), Box<dyn Error>> {
        let rollout = Rollout::new()?;
        let mut now = rollout.start();
        crash(&rollout, &mut now)?;
        let reason = rollout.recovering_from(&now)?.why_not().ok_or("a reason")?;
        assert!(
            reason
                .to_string()
                .contains("`!damaged(Database)` needs `backed_up(Database)`"),
            "{reason}"
        );
        Ok(())
    }
}
