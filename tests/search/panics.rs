//! A user's code that panics, at every point at which it is called.

use crate::each;
use crate::graph::Cheapest;
use search_core::prelude::*;
use std::cell::Cell;
use std::hash::{Hash, Hasher};
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::rc::Rc;

/// Panics at one call of `burn`.
struct Fuse(Cell<u64>);

impl Fuse {
    fn burn(&self) {
        if self.0.replace(self.0.get().wrapping_sub(1)) == 0 {
            resume_unwind(Box::new("the user's panic"));
        }
    }
}

/// The fuse's count of owners shows a state that was leaked or dropped twice.
struct Touchy(u8, Rc<Fuse>);

impl Clone for Touchy {
    fn clone(&self) -> Self {
        self.1.burn();
        Self(self.0, Rc::clone(&self.1))
    }
}

impl PartialEq for Touchy {
    fn eq(&self, other: &Self) -> bool {
        self.1.burn();
        self.0 == other.0
    }
}

impl Eq for Touchy {}

impl Hash for Touchy {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.1.burn();
        self.0.hash(hasher);
    }
}

#[test]
fn a_panic_passes_through_and_leaves_no_wrong_answer() {
    let fuse = Rc::new(Fuse(Cell::new(u64::MAX)));
    let at = |n| {
        fuse.burn();
        Touchy(n, Rc::clone(&fuse))
    };
    let forwards = |n: &Touchy| [1, 2].map(|step| ((), at(n.0 + step), 1));
    let backwards = |n: &Touchy| [1, 2].map(|step| ((), at(n.0 - step), 1));
    let problem =
        FnProblem::new(at(100), forwards, |n| *n == at(106)).reversible([at(106)], backwards);
    let h = |n: &Touchy| u64::from(106u8.saturating_sub(at(n.0).0) / 2);
    let owners = Rc::strong_count(&fuse);

    each!(name, search in [
        Search::breadth_first().same_by(|n: &Touchy| at(n.0)),
        Search::depth_first().all_paths(),
        Search::a_star(h),
        Search::a_star(h).cheapest_paths(),
        Search::iterative_widening(1..3, h),
        Search::ida_star(h),
        Search::bidirectional(),
        Search::with_frontier(Cheapest::default),
    ] {
        let search = search.prune(|n: &Touchy| at(n.0).0 > 106);
        for calls in 0.. {
            let mut run = search.clone().start(&problem);
            fuse.0.set(calls);
            let Err(panic) = catch_unwind(AssertUnwindSafe(|| run.finish().map(drop))) else {
                assert!(calls > 20, "{name}");
                break;
            };
            assert_eq!(panic.downcast_ref(), Some(&"the user's panic"), "{name}");
            match run.finish() {
                Ok(plan) => assert_eq!(Ok(plan), search.run(&problem), "{name}"),
                Err(error) => assert!(error.to_string().contains("panicked"), "{name}: {error}"),
            }
            drop(run);
            assert_eq!(Rc::strong_count(&fuse), owners, "{name}, call {calls}");
        }
    });
}
