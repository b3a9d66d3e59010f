//! Plans in the competitions' format: `(stack a b)`, one step on each line.

use rustc_hash::FxHashMap;

use super::error::Checked;
use super::meter::Meter;
use super::names::{Names, integer_named};
use super::spellings::Spellings;
use super::syntax::{Folded, Form, Word, expected};
use super::{Error, ErrorKind, Reader, Source};
use crate::model::{Extent, Instance, Step};
use crate::sexpr::{Expr, Items};

const STEP: &str = "a step, such as `(move a b)`";

/// Steps in the competitions' format, one on each line.
///
/// # Panics
/// Panics if a step is not one of `instance`.
#[must_use]
pub fn write_steps(instance: &Instance, steps: &[Step]) -> String {
    let names = Names::of(instance);
    let mut text = String::new();
    for step in steps {
        let operator = step.operator as usize;
        text.extend(["(", &names.operators[operator]]);
        let params = &instance.domain.operators[operator].params;
        for (param, &arg) in params.iter().zip(&step.args) {
            text.extend([" ", &names.binding(param.extent, arg)]);
        }
        text.push_str(")\n");
    }
    text
}

/// Reads a plan file. Steps may be numbered and timed, as in `0: (move a b) [1]`.
///
/// This checks the steps' names and types, not that they make a plan.
///
/// # Errors
/// A step that `instance` does not have is [`ErrorKind::Invalid`].
pub fn read_steps(instance: &Instance, plan: &Source) -> Result<Vec<Step>, Error> {
    Reader::default().read_steps(instance, plan)
}

pub(super) fn steps(instance: &Instance, plan: &Source, meter: &Meter) -> Result<Vec<Step>, Error> {
    let names = Names::of(instance);
    let vocabulary = Vocabulary {
        instance,
        operators: names.operators.iter().map(|n| &**n).zip(0..).collect(),
        objects: &names.objects,
    };
    let plan = Folded::new(plan, meter)?;
    plan.locate(vocabulary.steps(plan.tree(meter)?.items(), meter))
}

struct Vocabulary<'a> {
    instance: &'a Instance,
    operators: FxHashMap<&'a str, u32>,
    objects: &'a Spellings,
}

impl Vocabulary<'_> {
    fn steps(&self, items: Items<'_>, meter: &Meter) -> Checked<Vec<Step>> {
        let mut steps = Vec::new();
        let mut latest = 0.0;
        for item in items {
            meter.hold(size_of::<Step>())?;
            if item.word().is_none() {
                let step = self.step(item);
                steps.push(step.map_err(|mistake| mistake.in_step(steps.len() + 1))?);
            } else if let Some(time) = start_time(item)? {
                if time < latest {
                    let message = "this step starts before the one above it".to_owned();
                    return Err(Word::of(item, STEP)?.mistake(ErrorKind::Syntax, message));
                }
                latest = time;
            }
        }
        Ok(steps)
    }

    fn step(&self, expr: Expr<'_>) -> Checked<Step> {
        let form = Form::of(expr, STEP)?;
        let unknown = || form.head.unknown("action", self.operators.keys().copied());
        let operator = *self.operators.get(form.head.text).ok_or_else(unknown)?;
        let params = &self.instance.domain.operators[operator as usize].params;
        form.check_arity(params.len())?;
        let args = params.iter().zip(form.args).map(|(param, arg)| {
            let arg = Word::of(arg, "an object")?;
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
        let args = args.collect::<Checked<_>>()?;
        Ok(Step { operator, args })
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

/// The number in a step's label (`3:` or `3.`), or `None` for a duration (`[1]`).
fn start_time(label: Expr<'_>) -> Checked<Option<f64>> {
    let word = label.word().unwrap_or_default();
    let duration = word.strip_prefix('[').and_then(|w| w.strip_suffix(']'));
    if word == ":" || duration.is_some_and(|duration| duration.parse::<f64>().is_ok()) {
        return Ok(None);
    }
    let time = word.trim_end_matches(':').parse::<f64>().ok();
    let time = time.filter(|time| time.is_finite());
    time.map(Some).ok_or_else(|| expected(label, STEP))
}
