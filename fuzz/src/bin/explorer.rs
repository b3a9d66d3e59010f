//! Lines for the explorer. One that is refused must change nothing, and `reset` undoes them all.

#![no_main]

use std::sync::LazyLock;

use libfuzzer_sys::{fuzz_mutator, fuzz_target};
use search_core::Situation;
use search_core::explorer::Explorer;
use search_core::prelude::*;
use search_fuzz::{every_feature, mutate};

fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
    mutate(data, size, max_size, seed)
});

static TASK: LazyLock<Situation> = LazyLock::new(|| Situation::new(every_feature()).unwrap());

fuzz_target!(|data: &[u8]| {
    let (mut explorer, going, stopped) = (Explorer::new(&*TASK), Cancel::new(), Cancel::new());
    stopped.cancel();
    for line in String::from_utf8_lossy(data).lines() {
        assert!(line.is_char_boundary(explorer.complete(line).start));
        // After an edit, a search may have no end.
        let words = line.to_lowercase();
        let searches = words.contains("pla") || words.contains("next");
        let before = explorer.state().clone();
        let reply = explorer.command(line, if searches { &stopped } else { &going });
        assert!(reply.is_ok() || *explorer.state() == before);
    }
    explorer.command("reset", &going).unwrap();
    assert_eq!(*explorer.state(), TASK.start());
});
