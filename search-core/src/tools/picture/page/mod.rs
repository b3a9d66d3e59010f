//! One HTML page that steps through a plan.
//!
//! All the data is in the markup. The script is the same for every plan, so no name reaches it.

use std::collections::BTreeMap;
use std::fmt::{self, Formatter};

use rustc_hash::FxHashMap;
use search_model::costs::Price;

use super::text::Markup;
use super::{Picture, plan_graph};
use crate::PlanCost;
use crate::api::plan_cost::price_of;
use crate::api::planning::steps_of;
use crate::model::{Atom, Condition, Instance, SymbolKind};
use crate::plural::counted;
use crate::tools::changes::{self, Change, Entry};
use crate::tools::wishes::{missed_text, wish_name};
use crate::{CheckError, Planning, State};

/// A self-contained HTML page that steps through a plan. It shows what each step changes, the state
/// and the progress of the goal and the wishes after it, and the [`plan_graph`]. It loads nothing from anywhere.
///
/// ```no_run
/// use search_core::{picture, prelude::*};
///
/// ops! { mod lamp { state { lit; } op switch_on() { add: lit; } } }
/// problem! { struct Dark for lamp { goal: lit; } }
///
/// let problem = Dark::new()?;
/// std::fs::write("plan.html", picture::plan_page(&problem, problem.solve()?.actions())?)?;
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// # Errors
/// Fails if the actions are not a plan, as [`Planning::check`] does.
pub fn plan_page<P: Planning<C>, C: PlanCost>(
    problem: &P,
    actions: &[P::Action],
) -> Result<String, CheckError> {
    let (graph, situation) = (plan_graph(problem, actions)?, problem.situation());
    let mut state = situation.start_state().clone();
    let entries = state.entries().into_iter();
    let mut page = Page {
        instance: situation.instance(),
        steps: Vec::new(),
        facts: entries.map(|entry| (entry, vec![0])).collect(),
        goals: match situation.goal() {
            Condition::And(parts) => parts.iter().map(|part| (part, Vec::new())).collect(),
            whole => vec![(whole, Vec::new())],
        },
        wishes: (0..situation.wishes().len())
            .map(|at| wish_name(situation, at))
            .collect(),
        cost: price_of(situation, problem.check(&state, actions)?),
        missed: None,
        graph,
    };
    let wishes = situation.wishes().iter();
    page.goals
        .extend(wishes.map(|wish| (&wish.condition, Vec::new())));
    let watched = Watched::of(&page);
    (0..page.goals.len()).for_each(|at| page.check_goal(at, &state));
    for (index, (step, action)) in steps_of(problem, actions)?.iter().zip(actions).enumerate() {
        let (next, cost) = situation
            .take_step(&state, step)
            .map_err(|error| CheckError::Step { index, error })?;
        let before = std::mem::replace(&mut state, next);
        let changes = changes::by_step(&before, step, &state);
        let touched = watched.touched_by(&changes);
        page.add(action.to_string(), cost, changes);
        for at in touched {
            page.check_goal(at, &state);
        }
    }
    page.missed = missed_text(situation, &state);
    Ok(page.to_string())
}

/// The steps after which something begins and ceases to hold, in turn. The start is step 0.
type Flips = Vec<usize>;

struct Page<'a> {
    instance: &'a Instance,
    steps: Vec<Step>,
    facts: BTreeMap<Entry, Flips>,
    /// The parts of the goal, and then the wishes.
    goals: Vec<(&'a Condition, Flips)>,
    wishes: Vec<String>,
    /// With the wishes that are `missed`.
    cost: Price,
    missed: Option<String>,
    graph: Picture,
}

struct Step {
    name: String,
    /// The cost of the plan up to here.
    total: Price,
    changes: Vec<Change>,
}

/// Which goals a step may affect. Most are plain facts, of which it touches few.
#[derive(Default)]
struct Watched {
    facts: FxHashMap<Atom, Vec<usize>>,
    others: Vec<usize>,
}

impl Watched {
    fn of(page: &Page<'_>) -> Self {
        let is_stated =
            |atom: &Atom| page.instance.domain.symbol(atom.symbol).kind == SymbolKind::Fact;
        let mut watched = Self::default();
        for (at, (goal, _)) in page.goals.iter().enumerate() {
            match goal {
                Condition::Fact(atom) if is_stated(atom) => {
                    watched.facts.entry(atom.clone()).or_default().push(at)
                }
                _ => watched.others.push(at),
            }
        }
        watched
    }

    fn touched_by(&self, changes: &[Change]) -> Vec<usize> {
        let facts = changes
            .iter()
            .filter_map(|change| self.facts.get(&Atom::from(&change.atom)));
        facts.flatten().chain(&self.others).copied().collect()
    }
}

impl Page<'_> {
    fn add(&mut self, name: String, cost: Price, changes: Vec<Change>) {
        let number = self.steps.len() + 1;
        for change in &changes {
            for &value in change.before.iter().chain(&change.after) {
                let entry = (change.atom.clone(), value);
                self.facts.entry(entry).or_default().push(number);
            }
        }
        self.steps.push(Step {
            name,
            total: self.total().plus(cost).expect("the plan has been checked"),
            changes,
        });
    }

    fn total(&self) -> Price {
        let nothing = self.instance.domain.costs.nothing();
        self.steps.last().map_or(nothing, |step| step.total)
    }

    fn check_goal(&mut self, at: usize, state: &State) {
        let (goal, flips) = &mut self.goals[at];
        if state.satisfies(goal) != (flips.len() % 2 == 1) {
            flips.push(self.steps.len());
        }
    }

    fn write_steps(&self, f: &mut Formatter<'_>) -> fmt::Result {
        writeln!(
            f,
            r#"<li data-cost="0"><button><b>0</b><span>start</span></button><ul></ul></li>"#
        )?;
        for (number, step) in (1..).zip(&self.steps) {
            let total = self.instance.domain.costs.name(step.total);
            write!(f, r#"<li data-cost="{total}"><button><b>{number}</b>"#)?;
            write!(f, "<span>{}</span></button><ul>", Markup(&step.name))?;
            for change in &step.changes {
                let class = match change.sign() {
                    '+' => "gained",
                    '-' => "lost",
                    _ => "altered",
                };
                let text = change.text(self.instance);
                write!(f, r#"<li class="{class}">{}</li>"#, Markup(&text))?;
            }
            writeln!(f, "</ul></li>")?;
        }
        Ok(())
    }

    fn write_facts(&self, f: &mut Formatter<'_>, is_changing: bool) -> fmt::Result {
        let mut facts = self
            .facts
            .iter()
            .filter(|(_, flips)| (flips[..] != [0]) == is_changing);
        facts.try_for_each(|((atom, value), flips)| {
            write_item(f, &self.instance.entry_name(atom, *value), flips)
        })
    }

    fn write_goals(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let mut goals = self.goals[..self.goals.len() - self.wishes.len()].iter();
        goals.try_for_each(|(goal, flips)| {
            write_item(f, &self.instance.condition_name(goal, &[], &[]), flips)
        })
    }

    fn write_wishes(&self, f: &mut Formatter<'_>) -> fmt::Result {
        if self.wishes.is_empty() {
            return Ok(());
        }
        writeln!(f, r#"<h2>Wishes <span id="granted"></span></h2>"#)?;
        writeln!(f, r#"<ul id="wishes" class="chips">"#)?;
        let wishes = &self.goals[self.goals.len() - self.wishes.len()..];
        for (name, (_, flips)) in self.wishes.iter().zip(wishes) {
            write_item(f, name, flips)?;
        }
        writeln!(f, "</ul>")
    }
}

fn write_item(f: &mut Formatter<'_>, text: &str, flips: &Flips) -> fmt::Result {
    let flips = Vec::from_iter(flips.iter().map(usize::to_string)).join(" ");
    writeln!(f, r#"<li data-flips="{flips}">{}</li>"#, Markup(text))
}

impl fmt::Display for Page<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let unchanged = self.facts.values().filter(|flips| flips[..] == [0]).count();
        write!(
            f,
            include_str!("page.html"),
            name = Markup(&self.instance.name),
            length = counted(self.steps.len(), "step"),
            last = self.steps.len(),
            cost = self.instance.domain.costs.name(self.cost),
            missed = (self.missed.as_ref())
                .map_or(String::new(), |missed| format!(", missing {missed}")),
            wishes = fmt::from_fn(|f| self.write_wishes(f)),
            steps = fmt::from_fn(|f| self.write_steps(f)),
            goals = fmt::from_fn(|f| self.write_goals(f)),
            changing = fmt::from_fn(|f| self.write_facts(f, true)),
            unchanged = counted(unchanged, "fact"),
            unchanging = fmt::from_fn(|f| self.write_facts(f, false)),
            graph = self.graph.svg(),
            style = concat!(include_str!("common.css"), include_str!("page.css")),
            script = include_str!("page.js"),
        )
    }
}
