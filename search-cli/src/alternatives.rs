//! `search-plan solve --alternatives`: the plans so far, as text and as JSON.

use search_core::pddl::Score;
use serde_json::value::RawValue;

use crate::report::{Report, counted, worded};

#[derive(Default)]
pub struct Listing {
    /// The plan files, with an empty line between each two.
    text: String,
    objects: Vec<Box<RawValue>>,
    dearest: String,
}

impl Listing {
    pub fn len(&self) -> usize {
        self.objects.len()
    }

    /// `fields` describes the plan, and `text` is its plan file.
    pub fn push(&mut self, fields: &Report, text: &str, score: &Score) {
        let gap = if self.text.is_empty() { "" } else { "\n" };
        self.text.extend([gap, text]);
        self.objects.push(fields.to_object());
        self.dearest = worded(score);
    }

    /// Adds the plans to the report of the first. `is_whole` says that there are no others.
    pub fn add_to(&self, report: Report, is_whole: bool) -> Report {
        let (plans, dearest) = (counted(self.len(), "plan"), &self.dearest);
        let rest = if is_whole { "; there are no more" } else { "" };
        report
            .output(self.text.clone())
            .note(format!("listed: {plans}, up to {dearest}{rest}"))
            .objects("alternatives", &self.objects)
            .field("exhausted", is_whole)
    }
}
