//! Wishes in the explorer and in pictures.

use search_core::explorer::Explorer;
use search_core::picture;
use search_core::prelude::*;
use search_core::prompt::Reply;

ops! {
    mod shop {
        type Item = &'static str;
        state { coin; has(Item); rested; }
        op buy(item: Item) { pre: coin; del: coin; add: has(item); }
        op rest() { add: rested; cost: 9; }
    }
}

problem! {
    struct Errand for shop {
        objects { Item: ["tea", "<jam>"]; }
        init: coin;
        prefer: has("tea") worth 5, has("<jam>") worth 8, rested worth 2;
    }
}

#[test]
fn the_explorer_lists_changes_and_explains_wishes() {
    let mut explorer = Explorer::new(&Errand::new().unwrap());
    let mut said = |line| match explorer.command(line, &Cancel::new()) {
        Ok(Reply::Say(text)) => text,
        Ok(other) => panic!("{other:?}"),
        Err(error) => format!("error: {error}"),
    };
    assert!(said("state").ends_with("this state misses 3 wishes worth 15"));
    assert!(said("plan").ends_with("1 step, cost 8, missing 2 wishes worth 7 (optimal)"));
    assert!(said("explain").ends_with("to a wish"));
    assert!(said("missed 1").ends_with("cannot hold together"));
    assert_eq!(said("missed 2"), "the plan meets this wish");
    assert!(said("missed 3").ends_with("at the cost of more steps"));
    assert!(said("next").starts_with("buy(\"<jam>\")"));
    assert!(said("next").ends_with("the plan is to stop, missing 2 wishes worth 7"));
    assert_eq!(said("prefer nothing"), "there are no wishes");
    assert_eq!(
        said("PREFER rested, !coin Worth 20"),
        "1. rested && !coin worth 20  [missed]"
    );
    assert_eq!(said("plan"), "1. rest\n1 step, cost 9 (optimal)");
    for wrong in [
        "missed 0",
        "missed x",
        "prefer rested",
        "prefer worth 1",
        "prefer rested worth 1.5",
        "prefer rested worth -1",
    ] {
        assert!(said(wrong).starts_with("error: "), "{wrong}");
    }
    said("undo");
    said("undo");
    assert!(said("prefer").contains("2. has(\"<jam>\") worth 8  [holds]"));
}

#[test]
fn pictures_show_what_is_wished_and_missed() {
    let errand = Errand::new().unwrap();
    let plan = errand.solve().unwrap();
    let graph = picture::plan_graph(&errand, plan.actions()).unwrap();
    assert!(
        graph
            .caption()
            .ends_with("The plan misses 2 wishes worth 7.")
    );
    assert!(graph.dot().contains("n0 -> n1"));
    let page = picture::plan_page(&errand, plan.actions()).unwrap();
    assert!(page.contains("cost 8, missing 2 wishes worth 7"));
    assert!(page.contains(r#"<li data-flips="">rested worth 2</li>"#));
    assert!(page.contains("&lt;jam&gt;") && !page.contains("<jam>"));
}
