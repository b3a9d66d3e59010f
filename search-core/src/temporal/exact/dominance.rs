//! Finds the nodes that another can do as well as.
//!
//! Where steps can be moved back, ending early never harms. A node then also dominates those in which
//! some of its finished steps still run: the cutset rule of Demeulemeester and Herroelen.

use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashMap};
use smallvec::SmallVec;

use super::Node;
use super::zone::Zone;
use crate::temporal::change;
use crate::temporal::flight::{Phase, Running};
use crate::temporal::ground::Timed;

/// Nodes with one hash, each with its id.
type Peers = SmallVec<[(u32, Box<Node>); 1]>;

#[derive(Default)]
pub(super) struct Rivals {
    /// By a hash of all that two nodes must share.
    known: FxHashMap<u64, Peers>,
    pub bytes: usize,
}

/// The stated variables of a node, once some of its running steps have ended.
fn after<'r>(
    timed: &Timed,
    node: &Node,
    ended: impl Iterator<Item = &'r Running>,
) -> crate::task::Packed {
    let mut state = node.flight.state.clone();
    for running in ended {
        // Where this overflows, it only fails to match.
        _ = change::apply(&running.plain, timed.vars(), &mut state);
        _ = change::apply(&running.gives, timed.vars(), &mut state);
    }
    state.truncate(timed.grounding.layout.packer.words());
    state
}

/// Whether all that its running steps will do is known, and is best done soon.
fn is_foreseen(node: &Node) -> bool {
    matches!(node.zone, Zone::Point { .. })
        && node
            .flight
            .running
            .iter()
            .all(|running| running.phase == Phase::Open)
}

fn marks(node: &Node) -> impl std::hash::Hash + PartialEq {
    (
        node.is_at,
        node.may_stop,
        &node.recent,
        node.flight.events,
        node.flight.dues,
    )
}

fn dominates(timed: &Timed, one: &Node, other: &Node) -> bool {
    if one.price > other.price || one.zone.now() > other.zone.now() || marks(one) != marks(other) {
        return false;
    }
    if !(is_foreseen(one) && is_foreseen(other)) {
        return one.flight == other.flight && one.zone.dominates(&other.zone);
    }
    let (own, others) = (&one.flight.running, &other.flight.running);
    let is_ahead = own.iter().enumerate().all(|(place, running)| {
        let same = others.iter().position(|it| it.op == running.op);
        same.is_some_and(|same| {
            one.zone.end(place) <= other.zone.end(same) && *running == others[same]
        })
    });
    let behind = others
        .iter()
        .filter(|it| own.iter().all(|running| running.op != it.op));
    is_ahead && after(timed, one, std::iter::empty()) == after(timed, other, behind)
}

impl Rivals {
    /// Gives nothing if a known node dominates this one. Otherwise it becomes known, and those that
    /// it dominates are given.
    pub fn admit(
        &mut self,
        timed: &Timed,
        id: u32,
        node: &Node,
        pace: &crate::pace::Pace,
    ) -> Option<SmallVec<[u32; 2]>> {
        let key = match is_foreseen(node) {
            true => FxBuildHasher
                .hash_one((after(timed, node, node.flight.running.iter()), marks(node))),
            false => FxBuildHasher.hash_one((&node.flight, marks(node))),
        };
        let rivals = self.known.entry(key).or_default();
        if rivals.iter().any(|rival| dominates(timed, &rival.1, node)) {
            return None;
        }
        pace.charge(16 * rivals.len());
        let mut beaten = SmallVec::new();
        rivals.retain(|rival| {
            let is_beaten = dominates(timed, node, &rival.1);
            if is_beaten {
                beaten.push(rival.0);
                self.bytes -= rival.1.bytes();
            }
            !is_beaten
        });
        self.bytes += node.bytes();
        rivals.push((id, Box::new(node.clone())));
        Some(beaten)
    }
}
