use search_core::explorer::Explorer;
use search_core::picture;
use search_core::prelude::*;
use search_core::prompt::Reply;

use crate::life::Evening;

#[test]
fn the_explorer_shows_and_replaces_tasks() {
    let mut explorer = Explorer::new(&Evening::new(true, 9).unwrap());
    let mut say = |line| match explorer.command(line, &Cancel::new()) {
        Ok(Reply::Say(text) | Reply::Leave(text)) => text,
        Err(error) => format!("error: {error}"),
    };
    assert_eq!(say("tasks"), "dine\ngo(Home)");
    assert!(say("plan").ends_with("4 steps, cost 4 (optimal)"));
    assert!(say("plan in_order").ends_with("5 steps, cost 7 (not proved optimal)"));
    say("next");
    assert!(say("tree").contains("    walk(Home, Forest)\n  hunt  [next]\n"));
    assert_eq!(say("explain"), say("tree"));
    assert_eq!(say("tasks go(Market), dine"), "go(Market)\ndine");
    say("set coins = 0, !has_bow");
    assert!(say("explain").starts_with("`dine` cannot be done:\n  `by_hunting` needs `has_bow`"));
    assert_eq!(
        say("tasks dime"),
        "error: `dime` is not a task; did you mean `dine`?"
    );
    say("tasks go(Home)");
    assert!(say("next").ends_with("the tasks are done"));
    assert_eq!(say("next"), "error: the tasks need no more steps");
}

ops! {
    mod signs {
        type Text = String;
        state { shown(Text); }
        op show(text: Text) { add: shown(text); }
        task announce(text: Text) { method plainly { show(text); achieve shown(text); } }
    }
}
problem! { struct Sign(text: &str) for signs { objects { Text: [text]; } tasks: announce(text); } }

#[test]
fn the_picture_of_a_tree_keeps_text_as_text() {
    let sign = Sign::new("<b>&\"").unwrap();
    let plan = sign.solve().unwrap();
    let picture = picture::task_tree(&sign.tree(&plan));
    let svg = picture.svg();
    let document = roxmltree::Document::parse(&svg).unwrap();
    let mut texts = document.descendants().filter_map(|node| node.text());
    assert!(texts.any(|text| text.contains("announce(\"<b>&")));
    assert!(picture.dot().contains("n0 -> n1") && picture.dot().contains("n0 -> n2"));
    assert!(picture::plan_page(&sign, plan.actions()).is_ok());
}
