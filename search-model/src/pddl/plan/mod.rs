//! Plans in the competitions' format: `(stack a b)`, one step on each line.

mod interference;
mod layout;
mod reads;
mod timed;
mod tree;
mod writes;

use rustc_hash::FxHashMap;

use super::error::Checked;
use super::names::{Names, integer_named};
use super::spellings::Spellings;
use super::syntax::{Folded, Form, Word};
use super::{Error, Source};
use crate::eval::{Interpreter, Snapshot};
use crate::meter::Meter;
use crate::sexpr::Expr;
use crate::{Args, Extent, Instance, Step, Variable};
use interference::Timeline;
use layout::{Entry, Layout, STEP};
pub(super) use timed::read_timed_steps_within;
pub use timed::{read_timed_steps, write_timed_steps};
pub(super) use tree::read_tree;
pub use tree::{read_tree_steps, write_tree};

/// Steps in the competitions' format, one on each line.
///
/// # Panics
/// Panics if a step is not one of `instance`.
#[must_use]
pub fn write_steps(instance: &Instance, steps: &[Step]) -> String {
    let names = Names::of(instance);
    let mut text = String::new();
    for step in steps {
        write_step(instance, &names, step, &mut text);
        text.push('\n');
    }
    text
}

fn write_step(instance: &Instance, names: &Names<'_>, step: &Step, text: &mut String) {
    let operator = step.operator as usize;
    text.extend(["(", &names.operators[operator]]);
    let params = &instance.domain.operators[operator].params;
    for (param, &arg) in params.iter().zip(&step.args) {
        text.extend([" ", &names.binding(param.extent, arg)]);
    }
    text.push(')');
}

/// Reads a plan file. Steps may be numbered and timed, as in `0: (move a b) [1]`.
///
/// The steps come in the order of their times. Those that share a time must not interfere, so that
/// taking them in turn is the same as taking them at once. Beyond that, this checks the steps' names
/// and types, not that they make a plan; [`validate`](fn@super::validate) does both.
///
/// # Errors
/// A step that `instance` does not have, or that interferes with another, is
/// [`ErrorKind::Invalid`](super::ErrorKind::Invalid).
pub fn read_steps(instance: &Instance, plan: &Source) -> Result<Vec<Step>, Error> {
    let start = || Interpreter::new(instance).start();
    read_steps_within(instance, &start, plan, &Meter::default())
}

/// `start` is asked for only if simultaneous steps have conditional effects.
pub fn read_steps_within(
    instance: &Instance,
    start: &dyn Fn() -> Snapshot,
    plan: &Source,
    meter: &Meter,
) -> Result<Vec<Step>, Error> {
    read_entries(instance, plan, meter, |entries, steps| {
        let timeline = Timeline {
            instance,
            start,
            entries,
            steps: &steps,
            meter,
        };
        timeline.check_simultaneous_steps()?;
        Ok(steps)
    })
}

/// Gives what `finish` makes of a plan's entries and their steps.
fn read_entries<T>(
    instance: &Instance,
    plan: &Source,
    meter: &Meter,
    finish: impl FnOnce(&[Entry<'_>], Vec<Step>) -> Checked<T>,
) -> Result<T, Error> {
    let names = Names::of(instance);
    let vocabulary = Vocabulary::new(instance, &names);
    let plan = Folded::new(plan, meter)?;
    let tree = plan.tree(meter)?;
    let layout = Layout {
        text: &plan.text,
        is_action: &|word| vocabulary.operators.contains_key(word),
        meter,
    };
    let entries = &plan.locate(layout.entries(tree.items()))?;
    let steps = plan.locate(vocabulary.steps(entries, meter))?;
    plan.locate(finish(entries, steps))
}

struct Vocabulary<'a> {
    instance: &'a Instance,
    operators: FxHashMap<&'a str, u32>,
    objects: &'a Spellings,
}

impl<'a> Vocabulary<'a> {
    fn new(instance: &'a Instance, names: &'a Names<'_>) -> Self {
        Self {
            instance,
            operators: names.operators.iter().map(|n| &**n).zip(0..).collect(),
            objects: &names.objects,
        }
    }

    fn steps(&self, entries: &[Entry<'_>], meter: &Meter) -> Checked<Vec<Step>> {
        let steps = (1..).zip(entries).map(|(number, entry)| {
            meter.hold(size_of::<Step>())?;
            self.step(entry.step)
                .map_err(|mistake| mistake.in_step(number))
        });
        steps.collect()
    }

    fn step(&self, expr: Expr<'_>) -> Checked<Step> {
        let form = Form::of(expr, STEP)?;
        self.call(form.head, form.args.map(|arg| Word::of(arg, "an object")))
    }

    fn call<'t>(
        &self,
        name: Word<'_>,
        args: impl Iterator<Item = Checked<Word<'t>>> + Clone,
    ) -> Checked<Step> {
        let unknown = || name.unknown("action", self.operators.keys().copied());
        let operator = *self.operators.get(name.text).ok_or_else(unknown)?;
        let params = &self.instance.domain.operators[operator as usize].params;
        let args = self.arguments(name, params, args)?;
        Ok(Step { operator, args })
    }

    fn arguments<'t>(
        &self,
        callee: Word<'_>,
        params: &[Variable],
        args: impl Iterator<Item = Checked<Word<'t>>> + Clone,
    ) -> Checked<Args> {
        callee.check_count(params.len(), args.clone().count())?;
        let args = params.iter().zip(args).map(|(param, arg)| {
            let arg = arg?;
            let binding = self.binding(param.extent, arg)?;
            let binding = binding.filter(|&b| self.instance.admits(param.extent, b));
            binding.ok_or_else(|| {
                let (name, extent) = (&param.name, self.instance.extent_name(param.extent));
                let given = arg.text;
                arg.invalid(format!(
                    "`?{name}` has the type `{extent}`, but `{given}` does not"
                ))
            })
        });
        args.collect()
    }

    fn binding(&self, extent: Extent, arg: Word<'_>) -> Checked<Option<u32>> {
        match extent {
            Extent::Objects(_) => match self.objects.id(arg.text) {
                Some(object) => Ok(Some(object)),
                None => Err(arg.unknown("object", self.objects.names())),
            },
            Extent::Integers { first, .. } => Ok(integer_named(arg.text)
                .and_then(|value| u32::try_from(value.checked_sub(first)?).ok())),
        }
    }
}
