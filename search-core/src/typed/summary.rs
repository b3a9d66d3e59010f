//! The checks that `problem!` makes of its domain at compile time. Names are fingerprints, so
//! that one which the domain lacks is left for rustc to report.

/// Each object type: its name, whether problems list its objects, and what to say to one that
/// does otherwise.
pub struct TypeSummary(pub &'static [(u64, bool, &'static str)]);

impl TypeSummary {
    /// What is wrong with listing the objects of just these types.
    pub const fn complaint(&self, listed: &[u64]) -> Option<&'static str> {
        let (mut at, mut known, mut first_complaint) = (self.0.len(), 0, None);
        while at > 0 {
            at -= 1;
            let (name, needs_list, complaint) = self.0[at];
            let is_listed = contains(listed, name);
            known += is_listed as usize;
            if is_listed != needs_list {
                first_complaint = Some(complaint);
            }
        }
        // A misspelled name would explain a missing list.
        if known == listed.len() {
            first_complaint
        } else {
            None
        }
    }
}

const fn contains(mut names: &[u64], name: u64) -> bool {
    while let [first, rest @ ..] = names {
        if *first == name {
            return true;
        }
        names = rest;
    }
    false
}

/// An and-or graph of which kinds of fact lead to which.
pub struct Chains<const NODES: usize> {
    /// The names of the facts, sorted.
    pub facts: &'static [u64],
    pub fact_nodes: &'static [usize],
    /// How many more of the nodes that feed each node must be reached before it is.
    pub needs: [usize; NODES],
    /// Where each node's part of `feeds` ends.
    pub ends: &'static [usize],
    pub feeds: &'static [usize],
}

impl<const NODES: usize> Chains<NODES> {
    /// The graph once everything that follows from these facts has been reached.
    pub const fn followed_from(mut self, mut given: &[u64]) -> Self {
        while let [name, rest @ ..] = given {
            match self.node(*name) {
                Some(node) => self.needs[node] = 0,
                // A misspelled fact might have led anywhere.
                None => self.facts = &[],
            }
            given = rest;
        }
        let (mut pending, mut count, mut node) = ([0; NODES], 0, 0);
        while node < NODES {
            pending[count] = node;
            count += (self.needs[node] == 0) as usize;
            node += 1;
        }
        while count > 0 {
            count -= 1;
            let node = pending[count];
            let mut edge = if node == 0 { 0 } else { self.ends[node - 1] };
            while edge < self.ends[node] {
                let fed = self.feeds[edge];
                if self.needs[fed] == 1 {
                    pending[count] = fed;
                    count += 1;
                }
                self.needs[fed] -= (self.needs[fed] > 0) as usize;
                edge += 1;
            }
        }
        self
    }

    /// Whether the fact has been reached, or is no fact at all.
    pub const fn includes(&self, name: u64) -> bool {
        match self.node(name) {
            Some(node) => self.needs[node] == 0,
            None => true,
        }
    }

    const fn node(&self, name: u64) -> Option<usize> {
        let (mut low, mut high) = (0, self.facts.len());
        while low < high {
            let middle = (low + high) / 2;
            if self.facts[middle] == name {
                return Some(self.fact_nodes[middle]);
            } else if self.facts[middle] < name {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        None
    }
}
