//! A space game: a trader among five ports, who burns fuel on each jump and has a debt to pay. The
//! rival is Dijkstra's algorithm over a small struct.

use std::sync::Arc;

use fastrand::Rng;
use search_core::prelude::*;

use crate::Agent;

const PORTS: usize = 5;
const HOLD: i64 = 3;
const TANK: i64 = 8;
const DEBT: i64 = 30;

pub struct Sector {
    fuel: [[i64; PORTS]; PORTS],
    prices: [i64; PORTS],
    has_depot: [bool; PORTS],
}

ops! {
    mod trade {
        type Port = usize;
        given sector: Sector;
        state { at: Port; depot(Port); price(Port): i64; fuel: i64; cargo: i64 = 0; credits: i64; }

        op jump(from: Port, to: Port) {
            let burn = { sector.fuel[*from][*to] };
            pre: at == from, from != to, fuel >= burn;
            set: at = to, fuel -= burn;
            cost: 2 + burn;
        }
        op buy() { pre: cargo < { HOLD }, credits >= price(at); set: cargo += 1, credits -= price(at); }
        op sell() { pre: cargo >= 1; set: cargo -= 1, credits += price(at) - 1; }
        op refuel() { pre: depot(at), credits >= 2; set: fuel = { TANK }, credits -= 2; cost: 2; }
    }
}

problem! {
    struct Voyage(trader: &Trader) for trade {
        let sector = &trader.sector;
        given { sector: sector; }
        objects { Port: 0..PORTS; }
        init: at = 0, fuel = trader.fuel, credits = trader.credits,
            for port in 0..PORTS { price(port) = sector.prices[port], if sector.has_depot[port] { depot(port) } };
        goal: credits >= DEBT;
    }
}

pub struct Trader {
    sector: Arc<Sector>,
    fuel: i64,
    credits: i64,
}

impl Agent for Trader {
    const NAME: &str = "Trader (space)";

    fn random(rng: &mut Rng) -> Self {
        let mut prices = [3, 5, 7, 10, 13];
        rng.shuffle(&mut prices);
        let sector = Sector {
            fuel: [[(); PORTS]; PORTS].map(|row| row.map(|()| rng.i64(1..=4))),
            prices,
            has_depot: std::array::from_fn(|port| port == 0 || rng.bool()),
        };
        Self {
            sector: Arc::new(sector),
            fuel: rng.i64(2..=TANK),
            credits: rng.i64(8..20),
        }
    }

    fn planned(&self) -> Option<u64> {
        let problem = Voyage::new(self).expect("it is sound");
        problem.solve().ok().map(|plan| plan.cost())
    }

    fn by_hand(&self) -> Option<u64> {
        #[derive(Clone, Copy, PartialEq, Eq, Hash)]
        struct Ship {
            at: u8,
            fuel: i8,
            cargo: i8,
            credits: i16,
        }
        let sector = &*self.sector;
        let successors = |&ship: &Ship| {
            let (at, price) = (ship.at as usize, sector.prices[ship.at as usize] as i16);
            let jump = move |to: usize| {
                let burn = sector.fuel[at][to] as i8;
                (to != at && ship.fuel >= burn).then_some((
                    Ship {
                        at: to as u8,
                        fuel: ship.fuel - burn,
                        ..ship
                    },
                    2 + burn as u32,
                ))
            };
            let deals = [
                (ship.cargo < HOLD as i8 && ship.credits >= price).then_some((
                    Ship {
                        cargo: ship.cargo + 1,
                        credits: ship.credits - price,
                        ..ship
                    },
                    1,
                )),
                (ship.cargo >= 1).then_some((
                    Ship {
                        cargo: ship.cargo - 1,
                        credits: ship.credits + price - 1,
                        ..ship
                    },
                    1,
                )),
                (sector.has_depot[at] && ship.credits >= 2).then_some((
                    Ship {
                        fuel: TANK as i8,
                        credits: ship.credits - 2,
                        ..ship
                    },
                    2,
                )),
            ];
            (0..PORTS)
                .filter_map(jump)
                .chain(deals.into_iter().flatten())
        };
        let start = Ship {
            at: 0,
            fuel: self.fuel as i8,
            cargo: 0,
            credits: self.credits as i16,
        };
        let found =
            pathfinding::prelude::dijkstra(&start, successors, |it| i64::from(it.credits) >= DEBT);
        found.map(|(_, cost)| cost.into())
    }
}
