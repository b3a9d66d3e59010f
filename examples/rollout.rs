//! An orchestrator upgrades services that depend on each other, and recovers from a crash midway.
//!
//! The rules of the system are `never` constraints, so no plan passes through a state that breaks
//! one. A crash does not ask, though, and `recovering_from` plans a way out of what it leaves.

use std::error::Error;

use search_core::prelude::*;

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

        op drain(service: Service) { pre: serving(service); del: serving(service); cost: 2; }
        op stop(service: Service) { pre: running(service), !serving(service); del: running(service); }
        op back_up(service: Service) { pre: stores_data(service), running(service); add: backed_up(service); cost: 5; }
        op upgrade(service: Service) {
            pre: !running(service), !damaged(service), backed_up(service) || !stores_data(service);
            add: upgraded(service);
            cost: 3;
        }
        op restore(service: Service) {
            pre: damaged(service), backed_up(service);
            del: damaged(service);
            cost: 8;
        }
        op start(service: Service) { pre: !running(service), !damaged(service); add: running(service); }
        op admit(service: Service) { pre: running(service); add: serving(service); }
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

fn main() -> Result<(), Box<dyn Error>> {
    let rollout = Rollout::new()?;
    let plan = rollout.solve()?;
    println!(
        "The rollout costs {}. Steps on one line are independent:",
        plan.cost()
    );
    show_stages(&rollout, plan.actions())?;

    let mut now = midway(&plan);
    crash(&rollout, &mut now)?;
    println!("\nJust after the worker is back, the database crashes:");
    show(&rollout, &now);
    if let Err(error) = rollout.starting_at(&now) {
        println!("  Now {error}.");
    }

    let recovery = rollout.recovering_from(&now)?;
    let way_out = recovery.solve()?;
    println!("\nThe way out costs {}:", way_out.cost());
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
