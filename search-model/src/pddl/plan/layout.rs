//! What stands around a plan's steps: time stamps, durations and headers.

use crate::meter::Meter;
use crate::pddl::ErrorKind;
use crate::pddl::error::{Checked, Mistake};
use crate::pddl::syntax::Word;
use crate::sexpr::{Expr, Items};

pub(super) const STEP: &str = "a step, such as `(move a b)`";

/// A step as it is written.
pub(super) struct Entry<'t> {
    pub(super) step: Expr<'t>,
    pub(super) time: Option<f64>,
    pub(super) duration: Option<f64>,
}

impl Entry<'_> {
    pub(super) fn is_simultaneous_with(&self, other: &Self) -> bool {
        self.time.is_some() && self.time == other.time
    }
}

pub(super) struct Layout<'a> {
    pub(super) text: &'a str,
    pub(super) is_action: &'a dyn Fn(&str) -> bool,
    pub(super) meter: &'a Meter,
}

impl Layout<'_> {
    /// The steps in the order of their times.
    pub(super) fn entries<'t>(&self, items: Items<'t>) -> Checked<Vec<Entry<'t>>> {
        let (mut entries, mut words) = (Vec::<Entry<'_>>::new(), Vec::new());
        for item in items {
            if item.word().is_none() {
                self.meter.hold(size_of::<Entry<'_>>())?;
                let time = self.stamp_between(entries.last_mut(), &words, Some(item))?;
                entries.push(Entry {
                    step: item,
                    time,
                    duration: None,
                });
                words.clear();
                continue;
            }
            for piece in Word::of(item, STEP)?.split_around(&['[', ']', ':']) {
                if words.len() == words.capacity() {
                    self.meter.hold(size_of_val(&words[..]))?;
                }
                words.push(piece);
            }
        }
        self.stamp_between(entries.last_mut(), &words, None)?;
        if entries.iter().all(|entry| entry.time.is_some()) {
            entries.sort_by(|a, b| a.time.partial_cmp(&b.time).expect("times are finite"));
        } else {
            check_rising(&entries)?;
        }
        Ok(entries)
    }

    /// Reads the words between two steps, which may give the duration of the first. Returns the
    /// time of the second if it has one.
    fn stamp_between(
        &self,
        mut before: Option<&mut Entry<'_>>,
        mut words: &[Word<'_>],
        after: Option<Expr<'_>>,
    ) -> Checked<Option<f64>> {
        if let [open, duration, close, rest @ ..] = words
            && (open.text, close.text) == ("[", "]")
            && number(duration).is_some()
        {
            before
                .iter_mut()
                .for_each(|entry| entry.duration = number(duration));
            words = rest;
        }
        let before = before.map(|entry| entry.step);
        let mut stamp = None;
        for line in words.chunk_by(|a, b| self.is_one_line(a.span().end, b.span().start)) {
            self.meter.work(size_of_val(line))?;
            let time = only_number(line).filter(|_| stamp.is_none() && after.is_some());
            let is_duration_of_search = line[0].text == "time" && only_number(&line[1..]).is_some();
            if time.is_some() {
                stamp = time;
            } else if !is_duration_of_search && !self.is_remark(before, line, after) {
                let message = format!("expected {STEP}, found `{}`", line[0].text);
                return Err(line[0].mistake(ErrorKind::Syntax, message));
            }
        }
        Ok(stamp)
    }

    /// Whether words have a line to themselves above or below all steps, and are not a step that
    /// has lost its parentheses.
    fn is_remark(
        &self,
        before: Option<Expr<'_>>,
        line: &[Word<'_>],
        after: Option<Expr<'_>>,
    ) -> bool {
        let is_apart = match (before, after) {
            (None, Some(first)) => {
                !self.is_one_line(line[line.len() - 1].span().end, first.span().start)
            }
            (Some(last), None) => !self.is_one_line(last.span().end, line[0].span().start),
            _ => false,
        };
        is_apart && only_number(line).is_none() && !line.iter().any(|w| (self.is_action)(w.text))
    }

    fn is_one_line(&self, from: usize, to: usize) -> bool {
        !self.text[from..to].contains(['\n', '\r'])
    }
}

fn number(word: &Word<'_>) -> Option<f64> {
    word.text.parse().ok().filter(|time: &f64| time.is_finite())
}

/// The number in words that are one number, apart from colons.
fn only_number(words: &[Word<'_>]) -> Option<f64> {
    let mut words = words.iter().filter(|word| word.text != ":");
    number(words.next()?).filter(|_| words.next().is_none())
}

/// A step with no time has only its place in the file, so the times around it must agree with that.
fn check_rising(entries: &[Entry<'_>]) -> Checked<()> {
    let mut latest = None;
    for pair in entries.windows(2) {
        latest = pair[0].time.or(latest);
        if pair[1].time.is_some() && pair[1].time <= latest && pair[1].time != pair[0].time {
            let message =
                "this step does not start after those above it, and some steps have no time";
            let mistake = Mistake::new(ErrorKind::Syntax, pair[1].step.span(), message.to_owned());
            return Err(mistake.help("give every step a time, or none"));
        }
    }
    Ok(())
}
