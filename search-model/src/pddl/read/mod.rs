//! PDDL text to the lifted model.

mod action;
mod alone;
mod cost;
mod decimals;
mod durative;
mod events;
mod formula;
mod hierarchy;
mod init;
mod literal;
mod metric;
mod network;
mod preferences;
mod pricing;
mod ratio;
mod refunds;
mod requirements;
mod scaling;
mod sections;
mod snaps;
mod symbols;
mod types;
mod unrolling;

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::error::{Checked, Mistake};
use super::origin::Origin;
use super::spellings::Spellings;
use super::syntax::{Folded, Word};
use super::{Error, ErrorKind, Source, Warning, WarningKind};
use crate::meter::Meter;
use crate::{Condition, Domain, Instance, Number, ObjectId, Operator, Rule, Semantics, Variable};
pub use alone::{DeclaredType, DomainFile, read_domain};
use preferences::Preferences;
pub(super) use pricing::Pricing;
use sections::{Role, Sections};
use snaps::Snaps;
use symbols::Symbols;
use types::Types;

/// About what a hash table of ids takes for each.
const TABLE_BYTES: usize = 8;

/// Reads a domain and a problem. `Situation::new` grounds the result.
/// [`warnings`](super::warnings) tells what is suspect, and has an example.
///
/// # Errors
/// Gives the first mistake, or the first use of something unsupported, with its place.
pub fn read(domain: &Source, problem: &Source) -> Result<Instance, Error> {
    read_within(domain, problem, &Meter::default())
}

/// As [`read`], within limits.
pub fn read_within(domain: &Source, problem: &Source, meter: &Meter) -> Result<Instance, Error> {
    read_priced(domain, problem, Pricing::ByMetric, meter)
}

pub(super) fn read_priced(
    domain: &Source,
    problem: &Source,
    pricing: Pricing,
    meter: &Meter,
) -> Result<Instance, Error> {
    let (in_domain, in_problem) = (Folded::new(domain, meter)?, Folded::new(problem, meter)?);
    let domain_tree = in_domain.tree(meter)?;
    let domain = in_domain.locate(Sections::of(&domain_tree, Role::Domain))?;
    let problem_tree = in_problem.tree(meter)?;
    let problem = in_problem.locate(Sections::of(&problem_tree, Role::Problem))?;
    let other_domain = in_problem.locate(other_domain(&domain, &problem))?;
    let other_domain = other_domain.map(|name| in_problem.warning(WarningKind::OtherDomain, *name));
    let files = [(&in_domain, &domain), (&in_problem, &problem)];
    let attempt = |pricing| assemble(files, Vec::from_iter(other_domain.clone()), pricing, meter);
    let instance =
        attempt(pricing).and_then(|instance| match refunds::refunding_operator(&instance) {
            Some(operator) => attempt(Pricing::refused_by(&operator.name)),
            None => Ok(instance),
        });
    instance.map_err(|error| match &other_domain {
        Some(warning) if error.kind() == ErrorKind::Invalid => error.noting(warning),
        _ => error,
    })
}

type File<'f, 't> = (&'f Folded<'f>, &'f Sections<'t>);

fn assemble<'t>(
    [(in_domain, domain), (in_problem, problem)]: [File<'_, 't>; 2],
    mut warnings: Vec<Warning>,
    pricing: Pricing,
    meter: &'t Meter,
) -> Result<Instance, Error> {
    let mut context = Context::declare((in_domain, domain), Some((in_problem, problem)), meter)?;
    let (mut model, mut snaps) = in_domain.locate(context.definitions(domain))?;
    let (mut start, suspect) = in_problem.locate(context.init(problem, snaps.is_timed()))?;
    for (time, writes) in std::mem::take(&mut start.events) {
        snaps.add_event(&mut model, time, writes.into_values().collect());
    }
    let located = |(kind, what)| in_problem.warning(kind, what);
    warnings.extend(suspect.into_iter().map(located));
    let goal = in_problem.locate(context.goal(problem))?;
    in_problem.locate(refuse_timed_tasks(problem, &snaps))?;
    let tasks = in_problem.locate(context.htn(problem, &model))?;
    let metric = in_problem.locate(context.metric(problem))?;
    let mut preferences = std::mem::take(&mut context.preferences);
    let mut goal = preferences.join(goal);

    let has_fractions = context.has_fractions;
    let (members, objects) = in_domain.locate(context.finish(&mut model, domain))?;
    let setting = (&members[..], &mut start, &goal, &snaps);
    let (metric, weights, unpriced) =
        in_problem.locate(pricing.apply(metric, &mut model, setting))?;
    let mut worths = preferences.worths(&weights);
    if let Some(why) = unpriced {
        let warning = in_problem.warning(WarningKind::MetricIgnored, *why);
        model.unpriced_metric = Some(warning.message().to_owned());
        warnings.push(warning);
    }
    snaps.remember_durations(&mut model, &members, &mut start);
    if has_fractions {
        decimals::resolve(
            &mut model,
            Some((&mut start, &mut goal)),
            &mut worths,
            meter,
        )?;
    }
    let goal = preferences.split(goal);
    let events = snaps.join(&mut model);
    let mut instance = Instance::new(
        problem.name.text,
        Arc::new(model),
        members,
        start.entries,
        goal,
        Arc::new(Origin {
            objects,
            metric,
            warnings,
        }),
    );
    instance.events = events;
    instance.tasks = tasks.map(Arc::new);
    instance.wishes = (preferences.wishes(&instance, &worths, meter))
        .map_err(|limit| Error::new(ErrorKind::Stopped(limit), limit.to_string()))?;
    Ok(instance)
}

/// The declarations, and the variables in scope.
struct Context<'t> {
    types: Types<'t>,
    symbols: Symbols<'t>,
    scope: Vec<(&'t str, Variable)>,
    /// Whether a decimal or a division has been read.
    has_fractions: bool,
    is_in_metric: bool,
    preferences: Preferences,
    /// What `?duration` stands for, inside a durative action.
    duration: Option<Number>,
    meter: &'t Meter,
}

impl<'t> Context<'t> {
    fn declare(
        (in_domain, domain): File<'_, 't>,
        problem: Option<File<'_, 't>>,
        meter: &'t Meter,
    ) -> Result<Self, Error> {
        let objects = problem
            .iter()
            .flat_map(|(_, problem)| problem.items(":objects"));
        let listed = domain.items(":constants").chain(objects);
        let most_objects = listed.map(Iterator::count).sum();
        let mut types =
            in_domain.locate(Types::declare(domain.items(":types"), most_objects, meter))?;
        in_domain.locate(types.add_objects(domain.items(":constants")))?;
        if let Some((in_problem, problem)) = problem {
            in_problem.locate(types.add_objects(problem.items(":objects")))?;
            types.has_every_object = true;
        }
        let symbols = in_domain.locate(Symbols::declare(domain, &mut types))?;
        Ok(Self {
            types,
            symbols,
            scope: Vec::new(),
            has_fractions: false,
            is_in_metric: false,
            preferences: Preferences::default(),
            duration: None,
            meter,
        })
    }

    /// The rules and operators. Types and symbols come last, since a goal may add to them.
    fn definitions(&mut self, domain: &Sections<'t>) -> Checked<(Domain, Snaps)> {
        let mut model = Domain::new(domain.name.text);
        model.semantics = Semantics::Pddl;
        model.rules = self.rules(domain)?;
        let snaps;
        (model.operators, snaps) = self.operators(domain)?;
        refuse_timed_tasks(domain, &snaps)?;
        self.tasks(domain, &mut model)?;
        Ok((model, snaps))
    }

    /// Completes the model, and gives the members of its types and the objects' names.
    fn finish(
        self,
        model: &mut Domain,
        domain: &Sections<'t>,
    ) -> Checked<(Vec<Vec<ObjectId>>, Spellings)> {
        let (types, members, objects) = self.types.finish();
        (model.types, model.symbols) = (types, self.symbols.finish());
        check_strata(model, domain)?;
        Ok((members, objects))
    }

    fn rules(&mut self, domain: &Sections<'t>) -> Checked<Vec<Rule>> {
        let rules = domain.all(":derived").map(|section| {
            let (head, body) = sections::rule(section)?;
            let symbol = self.symbols.predicate(head.head)?;
            let (params, body) = self.scoped(head.args, |this| this.condition(body))?;
            self.symbols
                .check_rule(head.head, &params, &mut self.types)?;
            Ok(Rule::new(symbol, params, body))
        });
        rules.collect()
    }

    fn operators(&mut self, domain: &Sections<'t>) -> Checked<(Vec<Operator>, Snaps)> {
        let (mut seen, mut rests) = (FxHashSet::default(), Vec::new());
        let operators = domain.actions().map(|section| {
            let (name, operator) = if section.head.text == ":action" {
                self.action(section)?
            } else {
                let (name, start, rest) = self.durative_action(section)?;
                rests.push(rest);
                (name, start)
            };
            if !seen.insert(name.text) {
                return Err(name.invalid(format!("the action `{}` is defined twice", name.text)));
            }
            Ok(operator)
        });
        let mut operators = operators.collect::<Checked<_>>()?;
        let snaps = Snaps::lay_out(&mut operators, rests);
        Ok((operators, snaps))
    }

    fn goal(&mut self, problem: &Sections<'t>) -> Checked<Condition> {
        let missing = || {
            let message = "the problem has no `:goal`".to_owned();
            problem.name.mistake(ErrorKind::Syntax, message)
        };
        let section = match problem.only(":goal")? {
            None if problem.only(":htn")?.is_some() => return Ok(Condition::TRUE),
            section => section.ok_or_else(missing)?,
        };
        if section.args.clone().next().is_none() {
            return Ok(Condition::TRUE);
        }
        let joined = "join several conditions with `(and ...)`";
        let [goal] = section.exactly().map_err(|m| m.help(joined))?;
        self.goal_part(goal)
    }
}

fn refuse_timed_tasks(file: &Sections<'_>, snaps: &Snaps) -> Checked<()> {
    match file.all(":task").chain(file.all(":htn")).next() {
        Some(section) if snaps.is_timed() => Err(section
            .head
            .unsupported("tasks beside durative actions or timed literals")),
        _ => Ok(()),
    }
}

fn other_domain(domain: &Sections<'_>, problem: &Sections<'_>) -> Checked<Option<Box<Mistake>>> {
    let Some(section) = problem.only(":domain")? else {
        return Ok(None);
    };
    let [name] = section.exactly()?;
    let (name, defined) = (Word::name(name, "a domain's name")?, domain.name.text);
    Ok((name.text != defined).then(|| {
        name.invalid(format!(
            "the problem is for the domain `{}`, but the domain file defines `{defined}`",
            name.text
        ))
    }))
}

fn check_strata(model: &Domain, domain: &Sections<'_>) -> Checked<()> {
    let Err(symbol) = model.strata() else {
        return Ok(());
    };
    let mut rules = model.rules.iter().zip(domain.all(":derived"));
    let (_, section) = rules
        .find(|(rule, _)| rule.symbol == symbol)
        .expect("a derived predicate has a rule");
    let name = sections::rule(section)?.0.head;
    let message = format!("`{}` depends on recursion through negation", name.text);
    Err(name.invalid(message))
}
