//! Finds the rows of the net flow, in the conditions of a task.

use rustc_hash::FxHashMap;

use super::gains::Gains;
use super::{Demand, Need, NetFlow, Row, RowId};
use crate::analysis::numeric::linear::Quantity;
use crate::analysis::numeric::{fixed_point, number_ranges};
use crate::analysis::relaxation::thresholds_of;
use crate::job::Job;
use crate::model::{Comparison, Update};
use crate::support::gcd;
use crate::task::{Expr, FactId, Interval, Lists, OpId, Task, Test, Write};

/// A derived fact stands for its rule, to this depth and up to this many parts for one condition.
const UNFOLDING: (usize, usize) = (3, 1 << 16);
/// All conditions together unfold to this many parts, some 30 ms, and so many times the task's size.
const UNFOLDING_IN_ALL: (usize, usize) = (1 << 18, 64);

impl<'a> NetFlow<'a> {
    pub async fn new(job: Job<'a>) -> Self {
        let (Job { task, pace, .. }, ranges) = (job, number_ranges(job).await);
        let mut rows = Rows {
            task,
            rows: Vec::new(),
            ids: FxHashMap::default(),
            bodies: (task.rules.rules.iter())
                .map(|rule| (rule.head, &rule.body))
                .collect(),
            parts: 0,
            unfolding: Vec::new(),
            spare_parts: UNFOLDING_IN_ALL.0 + UNFOLDING_IN_ALL.1 * task.size() as usize,
        };
        let goal = rows.need(&job.goal.facts, &job.goal.rest);
        let (mut needs, mut held) = (Vec::new(), pace.hold(0));
        let mut parts = rows.parts;
        for op in task.ops.ids() {
            let rest = task.ops.extra(op).map_or(&Test::TRUE, |extra| &extra.test);
            let mut need = rows.need(&task.ops.pre[op], rest);
            if let Some(test) = usefulness(task, op, &ranges) {
                rows.add(&test, &mut need);
            }
            needs.push(need);
            parts += rows.parts;
            held.set(64 * parts);
            pace.work(32 * rows.parts).await;
        }
        let mut kept = Vec::new();
        for violation in &task.constraints.violations {
            if task.constraints.lasting.is_empty() {
                kept.extend(rows.need(&[], &violation.negated(&task.vars)).all);
            }
            pace.work(32 * violation.size()).await;
        }
        let ends = task.numbers.iter().map(|&word| {
            let Interval { least, most } = ranges[word as usize];
            Test::Within { word, least, most }
        });
        let within = rows.need(&[], &Test::And(ends.collect())).all;
        let mut rows = rows.rows;
        let mut limits = vec![None; rows.len()];
        kept.iter().for_each(|demand| _ = demand.raise(&mut limits));
        for Demand { row, least } in kept.into_iter().chain(within) {
            let floor = &mut rows[row as usize].floor;
            *floor = Some(least).max(*floor);
        }
        let (mut index, mut gains) = (Gains::new(task, &rows, &ranges), Lists::default());
        for (op, need) in task.ops.ids().zip(&mut needs) {
            let own = index.of(op, &mut rows);
            let falls = own.iter().filter(|gain| gain.most < 0);
            need.all.extend(falls.filter_map(|gain| {
                let least = limits[gain.row as usize]? - i128::from(gain.most);
                Some(Demand {
                    row: gain.row,
                    least,
                })
            }));
            pace.work(64 + 48 * own.len()).await;
            gains.push(own);
            held.set(64 * parts + gains.bytes());
        }
        Self {
            task,
            rows,
            gains,
            needs,
            goal,
            ranges,
        }
    }
}

/// A step that only adds one changing amount, which is never negative, does nothing unless that is
/// positive. No cheapest plan needs such a step.
fn usefulness(task: &Task, op: OpId, ranges: &[Interval]) -> Option<Test> {
    let extra = task
        .ops
        .extra(op)
        .filter(|_| task.ops.effects[op].is_empty())?;
    let mut amounts = extra.writes().map(|write| match write {
        Write::Update(_, update, amount) if *update != Update::Set => Some(amount),
        _ => None,
    });
    let amount = amounts.next()??;
    let is_idle_at_times = amount.bounds(&|word| ranges[word as usize]).least == 0;
    (is_idle_at_times && amounts.all(|other| other == Some(amount)))
        .then(|| Test::compare(Comparison::Greater, amount.clone(), Expr::Constant(0)))
}

struct Rows<'a> {
    task: &'a Task,
    rows: Vec<Row>,
    ids: FxHashMap<Box<[(Quantity, i64)]>, RowId>,
    bodies: FxHashMap<FactId, &'a Test>,
    /// The size of the last need.
    parts: usize,
    /// The derived facts whose rules are being read. A recursive one tells nothing new inside itself.
    unfolding: Vec<FactId>,
    spare_parts: usize,
}

impl Rows<'_> {
    fn need(&mut self, facts: &[FactId], rest: &Test) -> Need {
        let mut need = Need::default();
        self.parts = 0;
        for &fact in facts {
            self.add(&Test::Fact(fact), &mut need);
        }
        self.add(rest, &mut need);
        need
    }

    fn add(&mut self, test: &Test, need: &mut Need) {
        let vars = &self.task.vars;
        self.parts += 1;
        self.spare_parts = self.spare_parts.saturating_sub(1);
        match *test {
            Test::Constant(true) | Test::Fail(_) => {}
            Test::Constant(false) => need.choices.push(Vec::new()),
            Test::Fact(fact) | Test::NotFact(fact) if vars.var_of(fact).derived => {
                let body = self.bodies.get(&fact);
                if let (Test::Fact(_), Some(&body)) = (test, body)
                    && self.unfolding.len() < UNFOLDING.0
                    && self.parts < UNFOLDING.1
                    && self.spare_parts > 0
                    && !self.unfolding.contains(&fact)
                {
                    self.unfolding.push(fact);
                    self.add(body, need);
                    self.unfolding.pop();
                }
            }
            Test::Fact(fact) => need
                .all
                .push(self.demand(vec![(Quantity::Fact(fact), 1)], 1)),
            Test::NotFact(fact) => need
                .all
                .push(self.demand(vec![(Quantity::Fact(fact), -1)], 0)),
            Test::And(ref parts) => parts.iter().for_each(|part| self.add(part, need)),
            Test::Or(ref cases) => {
                let option = |case| {
                    let mut option = Need::default();
                    self.add(case, &mut option);
                    option
                };
                choose(cases.iter().map(option).collect(), need);
            }
            Test::Within { .. } | Test::Compare(..) => {
                let (thresholds, are_all_needed) = thresholds_of(test);
                let sides = thresholds.iter().map(|threshold| {
                    let linear = match threshold.is_real(vars) {
                        true => fixed_point::linear(&threshold.left, &threshold.right, vars)
                            .map(|(terms, least)| (terms, least + i128::from(threshold.margin))),
                        false => threshold.linear(vars),
                    };
                    let linear = linear.filter(|sum| !sum.0.is_empty());
                    self.parts += linear.as_ref().map_or(0, |sum| sum.0.len());
                    let demand = linear.map(|(terms, least)| self.demand(terms, least))?;
                    let row = &mut self.rows[demand.row as usize];
                    row.is_rounded |= threshold.is_real(vars);
                    row.is_sound &= !row.is_rounded;
                    Some(demand)
                });
                if are_all_needed {
                    return need.all.extend(sides.flatten());
                }
                let option = |side: Option<Demand>| Need {
                    all: side.into_iter().collect(),
                    choices: Vec::new(),
                };
                choose(sides.map(option).collect(), need);
            }
        }
    }

    /// Sums that are multiples of each other share a row.
    fn demand(&mut self, mut terms: Vec<(Quantity, i64)>, least: i128) -> Demand {
        let common = (terms.iter()).fold(0, |common, term| gcd(common, i128::from(term.1).abs()));
        terms
            .iter_mut()
            .for_each(|term| term.1 = (i128::from(term.1) / common) as i64);
        let row = self.ids.get(&terms[..]).copied().unwrap_or_else(|| {
            let floor = terms.iter().map(|&(quantity, weight)| match quantity {
                Quantity::Fact(_) => Some(i128::from(weight.min(0))),
                _ => None,
            });
            self.rows.push(Row {
                floor: floor.sum(),
                terms: terms[..].into(),
                is_sound: true,
                is_rounded: false,
                can_fall: false,
                can_rise: false,
            });
            self.ids.insert(terms.into(), self.rows.len() as RowId - 1);
            self.rows.len() as RowId - 1
        });
        let least = -(-least).div_euclid(common);
        Demand { row, least }
    }
}

/// Adds a choice to a need, with the choices inside it laid flat.
fn choose(options: Vec<Need>, need: &mut Need) {
    let mut flat = Vec::new();
    for mut option in options {
        match (option.all.len(), option.choices.len()) {
            (0, 0) => return,
            (0, 1) => flat.append(&mut option.choices[0]),
            _ => flat.push(option),
        }
    }
    need.choices.push(flat);
}
