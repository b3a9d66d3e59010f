//! A user's block that panics.

use std::panic::{AssertUnwindSafe, catch_unwind};

use search_core::prelude::*;

ops! {
    mod floors {
        type Floor = u32;
        state { at(Floor); stair(Floor, Floor); }
        op climb(from: Floor, to: Floor) {
            pre: at(from), stair(from, to), { assert_ne!(*to, 13, "unlucky"); true };
            add: at(to);
            del: at(from);
        }
    }
}

problem! {
    struct Tower(top: u32) for floors {
        objects { Floor: 0..20; }
        init: at(0), for floor in 0..top { stair(floor, floor + 1) };
        goal: at(top);
    }
}

#[test]
fn the_panic_reaches_the_caller_and_spoils_no_copy() {
    assert!(catch_unwind(|| Tower::building(15)?.finish()).is_err());

    let tower = Tower::new(3).unwrap();
    let with_stair = |to: u32| {
        let mut state = tower.start();
        tower.set(&mut state, floors::stair(0, to), true).unwrap();
        catch_unwind(AssertUnwindSafe(|| {
            tower.starting_at(&state).unwrap().solve().unwrap().len()
        }))
    };
    assert_eq!(with_stair(2).ok(), Some(2));
    assert!(with_stair(13).is_err());
    assert_eq!(tower.solve().unwrap().len(), 3);
    assert_eq!(with_stair(2).ok(), Some(2));
}
