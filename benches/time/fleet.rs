//! Services with dependencies, replicas and quorums, rolled over hosts with CPU and RAM.

use search_core::prelude::*;

#[derive(Clone)]
pub struct Service {
    replicas: i64,
    quorum: i64,
    cpu: i64,
    ram: i64,
    boot: i64,
    drain: i64,
    needs: Vec<usize>,
    hosts: Vec<usize>,
}

pub struct Fleet {
    services: Vec<Service>,
    /// The CPU and the RAM of each host.
    hosts: Vec<(i64, i64)>,
}

ops! {
    pub mod rollout {
        type Service = usize;
        type Host = usize;
        state {
            old(Service, Host); new(Service, Host); needs(Service, Service);
            replicas(Service): i64; quorum(Service): i64; cpu(Service): i64; ram(Service): i64;
            boot(Service): i64; drain(Service): i64; cpus(Host): i64; rams(Host): i64;
        }
        derive rolled(s: Service): count(h: Host) { new(s, h) } >= replicas(s), !any(h: Host) { old(s, h) };
        never below_quorum(s: Service): count(h: Host) { old(s, h) || new(s, h) } < quorum(s);
        never out_of_cpu(h: Host): sum(s: Service if old(s, h) || new(s, h)) { cpu(s) } > cpus(h);
        never out_of_ram(h: Host): sum(s: Service if old(s, h) || new(s, h)) { ram(s) } > rams(h);

        op start(s: Service, h: Host) {
            pre: !old(s, h), !new(s, h), all(d: Service if needs(s, d)) { rolled(d) };
            add: new(s, h);
            duration: boot(s);
        }
        op stop(s: Service, h: Host) { pre: old(s, h); del: old(s, h); duration: drain(s); }
    }
}

problem! {
    pub struct Rollout(fleet: &Fleet) for rollout {
        objects { Service: 0..fleet.services.len(); Host: 0..fleet.hosts.len(); }
        init: for (h, host) in fleet.hosts.iter().enumerate() { cpus(h) = host.0, rams(h) = host.1 }
              for (i, s) in fleet.services.iter().enumerate() {
                  replicas(i) = s.replicas, quorum(i) = s.quorum, cpu(i) = s.cpu, ram(i) = s.ram,
                  boot(i) = s.boot, drain(i) = s.drain,
                  for d in &s.needs { needs(i, d) }
                  for h in &s.hosts { old(i, h) }
              };
        goal: all(s: Service) { rolled(s) };
    }
}

impl Fleet {
    /// The hosts have 15% to spare.
    pub fn new(services: usize, hosts: usize, mut below: impl FnMut(usize) -> usize) -> Self {
        let (mut loads, mut all) = (vec![(0, 0); hosts], Vec::new());
        for index in 0..services {
            let replicas = [2, 3, 3, 5][below(4)].min(hosts - 1);
            let (cpu, ram) = (1 + below(4) as i64, 1 + below(8) as i64);
            let mut chosen: Vec<usize> = (0..hosts).collect();
            chosen.sort_by_key(|&host| loads[host].0 * 2 + loads[host].1);
            chosen.truncate(replicas);
            for &host in &chosen {
                loads[host] = (loads[host].0 + cpu, loads[host].1 + ram);
            }
            let mut needs: Vec<_> = (0..below(4))
                .filter(|_| index >= 3)
                .map(|_| below(index))
                .collect();
            needs.sort_unstable();
            needs.dedup();
            let replicas = replicas as i64;
            all.push(Service {
                replicas,
                quorum: (replicas / 2 + 1).min(replicas - 1),
                cpu,
                ram,
                boot: 10 + below(110) as i64,
                drain: 5 + below(25) as i64,
                needs,
                hosts: chosen,
            });
        }
        let size = |of: fn(&(i64, i64)) -> i64| {
            let share = loads.iter().map(of).sum::<i64>() * 115 / 100 / hosts as i64;
            loads.iter().map(of).fold(share, i64::max)
        };
        Self {
            services: all,
            hosts: vec![(size(|load| load.0), size(|load| load.1)); hosts],
        }
    }

    /// The rival: the makespan of an event loop that launches whatever is safe.
    pub fn reconcile(&self) -> Option<u64> {
        let (services, mut free) = (&self.services, self.hosts.clone());
        for service in services {
            for &host in &service.hosts {
                free[host] = (free[host].0 - service.cpu, free[host].1 - service.ram);
            }
        }
        let mut old: Vec<_> = services
            .iter()
            .map(|service| service.hosts.clone())
            .collect();
        let (mut used, mut now, mut flight) = (old.clone(), 0, Vec::new());
        let [mut launched, mut up, mut gone] = [(); 3].map(|()| vec![0; services.len()]);
        loop {
            let is_rolled = |at: usize| up[at] == services[at].replicas && gone[at] == up[at];
            for (at, service) in services
                .iter()
                .enumerate()
                .filter(|it| it.1.needs.iter().all(|&need| is_rolled(need)))
            {
                while launched[at] < service.replicas {
                    let fits = |&host: &usize| {
                        !used[at].contains(&host)
                            && free[host].0 >= service.cpu
                            && free[host].1 >= service.ram
                    };
                    let Some(host) = (0..free.len())
                        .filter(fits)
                        .max_by_key(|&host| free[host].0 * 2 + free[host].1)
                    else {
                        break;
                    };
                    free[host] = (free[host].0 - service.cpu, free[host].1 - service.ram);
                    used[at].push(host);
                    launched[at] += 1;
                    flight.push((now + service.boot, true, at, host));
                }
                while old[at].len() as i64 + up[at] > service.quorum
                    && let Some(host) = old[at].pop()
                {
                    flight.push((now + service.drain, false, at, host));
                }
            }
            let Some(first) = (0..flight.len()).min_by_key(|&at| flight[at].0) else {
                return (0..services.len()).all(is_rolled).then_some(now as u64);
            };
            let (end, is_start, at, host) = flight.swap_remove(first);
            now = end;
            if is_start {
                up[at] += 1;
            } else {
                gone[at] += 1;
                free[host] = (
                    free[host].0 + services[at].cpu,
                    free[host].1 + services[at].ram,
                );
                used[at].retain(|&other| other != host);
            }
        }
    }
}
