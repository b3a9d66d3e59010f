//! An imported domain draws no lint, and its actions are stored with their names as strings.

#![deny(
    warnings,
    missing_docs,
    clippy::pedantic,
    clippy::nursery,
    unused_qualifications
)]

planning::ops! { pub mod post from "../import/files/post.pddl"; }

#[test]
fn names_are_stored_as_strings() {
    let action = post::Action::Drop {
        v: "Van 1".into(),
        x: "box".into(),
    };
    let text = serde_json::to_string(&action).unwrap();
    assert_eq!(text, r#"{"Drop":{"v":"Van 1","x":"box"}}"#);
    assert_eq!(serde_json::from_str::<post::Action>(&text).unwrap(), action);
}
