//! The effects that may or may not have taken place, and the orders in which they can.

use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};

use crate::GroundAtom;
use crate::eval::effects::Writes;

/// Which of a step's plain effects, last effects and giving back can have taken place together: it
/// has just begun, has taken effect, has ended or has failed.
const STAGES: [[bool; 3]; 4] = [
    [false, false, false],
    [true, false, false],
    [true, true, true],
    [false, false, true],
];

#[derive(Default)]
pub(super) struct Pending {
    pub writes: Vec<Writes>,
    /// Those that the case in hand has decided, or leaves out.
    pub is_decided: Vec<bool>,
    /// Those of them that have taken place.
    pub has_happened: Vec<bool>,
    writers: FxHashMap<GroundAtom, SmallVec<[usize; 2]>>,
    /// How many steps have their endings listed, after the plain effects of all.
    ending: usize,
}

impl Pending {
    pub fn push(&mut self, writes: Writes) {
        for atom in writes.atoms() {
            self.writers
                .entry(atom.clone())
                .or_default()
                .push(self.writes.len());
        }
        self.writes.push(writes);
        self.is_decided.push(false);
        self.has_happened.push(false);
    }

    /// Lists the last effects of the next step, and what it gives back.
    pub fn push_ending(&mut self, last: Writes, gives_back: Writes) {
        self.push(last);
        self.push(gives_back);
        self.ending += 1;
    }

    pub fn writers(&self, atom: &GroundAtom) -> impl Iterator<Item = usize> + use<'_> {
        let all = self.writers.get(atom).into_iter().flatten().copied();
        all.filter(|&at| !self.is_decided[at])
    }

    /// The three parts of the step behind some writes, once all endings are listed.
    pub fn parts(&self, at: usize) -> [usize; 3] {
        let step = at.checked_sub(self.ending).map_or(at, |later| later / 2);
        [step, self.ending + 2 * step, self.ending + 2 * step + 1]
    }

    /// Whether what is decided of the step behind some writes can be so.
    pub fn is_possible(&self, at: usize) -> bool {
        let fits =
            |(part, has): (usize, bool)| !self.is_decided[part] || self.has_happened[part] == has;
        self.ending == 0
            || (STAGES.into_iter()).any(|stage| self.parts(at).into_iter().zip(stage).all(fits))
    }

    /// Some writes, and those whose order with them matters, as far as each can come first.
    pub fn contenders(&self, at: usize) -> SmallVec<[usize; 2]> {
        let mut found: SmallVec<_> = smallvec![at];
        // Plain effects that are pending together always agree.
        if self.ending == 0 {
            return found;
        }
        let mut next = 0;
        while let Some(&one) = found.get(next) {
            let writes = &self.writes[one];
            for atom in writes.atoms() {
                for other in self.writers(atom) {
                    if !writes.commutes_on(atom, &self.writes[other]) && !found.contains(&other) {
                        found.push(other);
                    }
                }
            }
            next += 1;
        }
        let can_be_first = |&one: &usize| {
            let [plain, last, _] = self.parts(one);
            one != last || !found.contains(&plain)
        };
        found.iter().copied().filter(can_be_first).collect()
    }
}
