use search_core::prelude::*;

use super::{Blackout, Errand, Upgrade};

fn reason(problem: &impl Planning) -> Option<String> {
    Some(problem.why_not()?.to_string())
}

#[test]
fn why_not_names_the_deadline_or_the_window() {
    let errand = |closes, due| reason(&Errand::new(closes, due).unwrap());
    assert_eq!(errand(17, 13), None);
    assert_eq!(errand(99, 12).unwrap(), "`milk by 12` cannot be met");
    assert_eq!(
        errand(16, 99).unwrap(),
        "there is too little time before `at 16 { !open }`"
    );
}

#[test]
fn why_not_tells_durations_that_do_not_fit_from_what_is_missing() {
    let blackout = |matches, fuses| reason(&Blackout::new(matches, fuses).unwrap()).unwrap();
    assert_eq!(
        blackout(1, 3),
        "the durations of the steps that reach the goal do not fit each other"
    );
    assert!(blackout(0, 1).contains("`mended(0)`"), "{}", blackout(0, 1));
}

ops! {
    mod yard {
        type Crate = u32;
        state { loaded(Crate); room: i64; }
        op load(c: Crate) { pre: !loaded(c), room >= 1; add: loaded(c); set: room -= 1; }
    }
}

problem! { struct Loading for yard { objects { Crate: 0..3; } init: room = 3; goal: all(c: Crate) { loaded(c) }; } }

#[test]
fn steps_that_only_share_a_counter_share_a_stage() {
    let loading = Loading::new().unwrap();
    assert_eq!(
        loading
            .why_this(loading.solve().unwrap().actions())
            .unwrap()
            .stages(),
        [[0, 1, 2]]
    );

    use super::fleet::Action::{Start, Stop};
    let actions: Vec<_> = (0..5).flat_map(|h| [Stop { h }, Start { h }]).collect();
    let stages = Upgrade::new(5)
        .unwrap()
        .why_this(&actions)
        .unwrap()
        .stages();
    assert_eq!(stages, [&[0, 2][..], &[1, 3], &[4, 6], &[5, 7], &[8], &[9]]);
}
