//! Each pair of constructs, through each interface, gives the right answer or a clear refusal.
//!
//! All the domains tell of one errand. Each construct makes it dearer by an amount of its own, so
//! whatever ignores a construct comes to a wrong cost.

mod errands;
mod interfaces;
mod singly;

use Twist::*;

/// What a problem has beyond fractions, candidates, a `never`, a `derive` and object-valued state.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Twist {
    Wishes,
    Event,
    Deadline,
    Tasks,
    Achieve,
    /// The goal is out of reach.
    Stuck,
    /// It starts from an edited state.
    Edited,
    /// Its goal comes from `with_goal`, which drops the deadline.
    Redirected,
}

/// What the steps of a domain are like.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Steps {
    Instant,
    /// Instant, under PDDL's `total-cost`, to which waiting adds nothing.
    Priced,
    Lasting,
    Exact,
}

#[derive(Clone, Debug)]
struct Case {
    steps: Steps,
    twists: Vec<Twist>,
}

impl Case {
    /// No twist, each one, each pair, and then all that a timed problem can have.
    fn all(steps: Steps) -> impl Iterator<Item = Self> {
        let all = [
            Wishes, Event, Deadline, Tasks, Achieve, Stuck, Edited, Redirected,
        ];
        let pairs = (0..all.len()).flat_map(move |a| (0..=a).map(move |b| vec![all[a], all[b]]));
        (pairs.chain([vec![], vec![Wishes, Event, Deadline, Edited]]))
            .map(move |twists| Self { steps, twists })
            .filter(|case| !case.takes_time() || !case.has_tasks())
    }

    fn has(&self, twist: Twist) -> bool {
        self.twists.contains(&twist)
    }

    fn takes_time(&self) -> bool {
        matches!(self.steps, Steps::Lasting | Steps::Exact)
    }

    fn has_tasks(&self) -> bool {
        self.has(Tasks) || self.has(Achieve)
    }

    fn has_deadline(&self) -> bool {
        self.has(Deadline) && !self.has(Redirected)
    }

    fn needs_schedule(&self) -> bool {
        self.steps == Steps::Exact || self.has(Event) || self.has_deadline()
    }

    /// When the work may begin.
    fn opening(&self) -> u8 {
        if self.has(Event) { 200 } else { 0 }
    }

    fn missed(&self) -> &[usize] {
        if self.has(Wishes) { &[1] } else { &[] }
    }

    fn least_cost(&self) -> Option<f64> {
        let [walks, shoes, key, charge, letter, delivery] = [4, 2, 4, 8, 3, 1];
        let extras = [
            // A tip is paid, and a statue forgone.
            (self.has(Wishes), 16 + 32),
            (self.has(Event) && self.steps != Steps::Priced, 200),
            // A call instead of the letter.
            (self.has_deadline() && self.takes_time(), 1 + 64 - 3),
            (self.has_tasks(), 128),
            (self.has(Edited), 256),
        ];
        let extra: u32 = extras.iter().filter(|it| it.0).map(|it| it.1).sum();
        let cost = walks + shoes + key + charge + letter + delivery + extra;
        (!self.has(Stuck)).then_some(cost.into())
    }
}
