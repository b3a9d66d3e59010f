//! Is one person an ancestor of another? The direction of a search can decide its cost.
//!
//! We may go down from the ancestor through children, or up from the descendant through parents.
//! Everyone has two parents but may have many children, so up is usually the cheaper way.

use search_core::prelude::*;
use std::collections::HashMap;

#[derive(Default)]
struct Family {
    parents: HashMap<String, Vec<String>>,
    children: HashMap<String, Vec<String>>,
}

impl Family {
    fn add(&mut self, parents: &[&str], children: &[&str]) {
        for &parent in parents {
            for &child in children {
                self.parents
                    .entry(child.into())
                    .or_default()
                    .push(parent.into());
                self.children
                    .entry(parent.into())
                    .or_default()
                    .push(child.into());
            }
        }
    }
}

fn joneses() -> Family {
    let mut family = Family::default();
    family.add(&["Tom Jones", "Ginny Jones"], &["Dick Jones", "Sue Smith"]);
    family.add(&["Dick Jones"], &["Mary Jones"]);
    family.add(&["Sue Smith", "Jack Smith"], &["Joe Smith", "Fred Smith"]);
    family.add(&["Fred Smith", "Hannah Smith"], &["Angela Green"]);
    family.add(&["Angela Green"], &["Willy Green"]);
    family
}

/// Everyone marries and has four children. Those of "A" are "A1" to "A4", and theirs "A11" to "A44".
fn dynasty(generations: u32) -> Family {
    let mut family = Family::default();
    let mut generation = vec!["A".to_string()];
    for _ in 0..generations {
        for parent in std::mem::take(&mut generation) {
            let children = [1, 2, 3, 4].map(|birth| format!("{parent}{birth}"));
            let couple = [&parent[..], &format!("spouse of {parent}")];
            family.add(&couple, &children.each_ref().map(String::as_str));
            generation.extend(children);
        }
    }
    family
}

/// What one search found: the line from one person to the other, and the people asked on the way.
struct Answer<'a> {
    line: Option<Vec<&'a str>>,
    asked: u64,
}

fn follow<'a>(links: &'a HashMap<String, Vec<String>>, from: &'a str, to: &str) -> Answer<'a> {
    let relatives = |person: &&str| {
        links
            .get(*person)
            .into_iter()
            .flatten()
            .map(|relative| ((), relative.as_str(), 1))
    };
    let problem = FnProblem::new(from, relatives, |&person| person == to);
    let mut run = Search::breadth_first().start(&problem);
    let line = run.finish().ok().map(|plan| plan.states().to_vec());
    Answer {
        line,
        asked: run.stats().expanded,
    }
}

/// The answers of the search down and of the search up.
fn ask<'a>(family: &'a Family, ancestor: &'a str, descendant: &'a str) -> [Answer<'a>; 2] {
    [
        follow(&family.children, ancestor, descendant),
        follow(&family.parents, descendant, ancestor),
    ]
}

fn show(family: &Family, ancestor: &str, descendant: &str) {
    println!("Is {ancestor} an ancestor of {descendant}?");
    let [down, up] = ask(family, ancestor, descendant);
    match down.line {
        Some(line) => println!("  Yes: {}.", line.join(" > ")),
        None => println!("  No."),
    }
    println!(
        "  People asked: {} going down, {} going up.\n",
        down.asked, up.asked
    );
}

fn main() {
    let family = joneses();
    show(&family, "Ginny Jones", "Angela Green");
    show(&family, "Ginny Jones", "Tom Jones");
    show(&family, "Jack Smith", "Dick Jones");
    show(&dynasty(7), "A", "A3141423");
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn both_directions_give_the_known_answers() {
        let family = joneses();
        let mut line = vec!["Ginny Jones", "Sue Smith", "Fred Smith", "Angela Green"];
        for answer in ask(&family, "Ginny Jones", "Angela Green") {
            assert_eq!(answer.line.as_ref(), Some(&line));
            line.reverse();
        }
        for (ancestor, descendant) in [("Ginny Jones", "Tom Jones"), ("Jack Smith", "Dick Jones")] {
            assert_eq!(
                ask(&family, ancestor, descendant).map(|answer| answer.line),
                [None, None]
            );
        }
    }

    #[test]
    fn going_up_is_far_cheaper_in_a_large_family() {
        let family = dynasty(7);
        let [down, up] = ask(&family, "A", "A3141423");
        assert!(down.line.is_some() && up.line.is_some());
        assert!(
            down.asked > 100 * up.asked,
            "{} against {}",
            down.asked,
            up.asked
        );
    }
}
