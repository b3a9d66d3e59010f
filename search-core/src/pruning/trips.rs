//! Trips: whatever moves by itself moves only when a step needs it somewhere, by the cheapest way.
//!
//! A variable is a traveller if the operators that write it, its moves, read and write nothing else,
//! and if only plain preconditions and goals read it. Its moves can then wait until just before the
//! step that needs them, so no state has it under way. These are the tunnels of Coles and Coles (2010),
//! for the roots of the causal graph. They keep a cheapest plan from every state, for every feature.

use crate::job::Job;
use crate::pace::apart;
use crate::support::agenda::Agenda;
use crate::task::{
    Draft, Expr, FactId, Guard, Lists, OpId, Parts, Read, Task, Test, Var, VarId, Write,
};

/// A variable is no traveller if finding its ways takes more work than this, some 10 ms.
const MOST_WORK: usize = 1 << 22;
/// There are no trips if that takes more for all of them together.
const MOST_WORK_IN_ALL: usize = 1 << 24;

const NO_WAY: u32 = u32::MAX;

/// The cheapest way from a value to a place where the traveller is needed.
#[derive(Clone, Copy)]
struct Way {
    cost: u32,
    first_move: OpId,
    /// The value after that move.
    next: u32,
}

/// A traveller and where an operator needs it.
#[derive(Clone, Copy)]
struct Stop {
    var: Var,
    value: u32,
    /// Where the way from each of its values is listed.
    ways: usize,
}

pub(crate) struct Trips {
    /// It has the same states and no moves. Its operators put the travellers where they need them,
    /// but leave the cost of that to [`Self::fare`].
    task: Task,
    /// For each of those, the operator behind it, which is a move if it only serves the goal.
    ops: Vec<OpId>,
    origins: Vec<OpId>,
    is_move: Vec<bool>,
    stops: Lists<Stop>,
    ways: Vec<Way>,
}

impl Trips {
    /// `None` if the task has no traveller.
    pub async fn new(job: Job<'_>) -> Option<Self> {
        let Job { task, pace, .. } = job;
        let (vars, ops) = (&task.vars, &task.ops);
        task.constraints.lasting.is_empty().then_some(())?;
        let makers = ops.effects.inverted_at(pace, vars.facts.len()).await;
        let mut is_traveller = independent(job).await;
        let is_move = |op: OpId, is_traveller: &[bool]| {
            (ops.effects[op].iter()).any(|&fact| is_traveller[vars.var_id(fact) as usize])
        };
        let mut is_stop = vec![false; vars.facts.len()];
        for op in ops.ids().filter(|&op| !is_move(op, &is_traveller)) {
            (ops.pre[op].iter()).for_each(|&fact| is_stop[fact as usize] = true);
            pace.work(4).await;
        }
        (job.goal.facts.iter()).for_each(|&fact| is_stop[fact as usize] = true);

        // These limits treat symmetric variables alike.
        let mut total = 0;
        for (var, is_traveller) in vars.vars.iter().zip(&mut is_traveller) {
            let moves = var.facts().flat_map(|fact| &makers[fact]);
            let sources = |&op: &OpId| match ops.pre[op].is_empty() {
                true => var.size as usize,
                false => 1,
            };
            let stops = var.facts().filter(|&fact| is_stop[fact as usize]).count();
            let edges = moves.clone().map(sources).sum::<usize>();
            let work = stops.saturating_mul(8 * var.size as usize + edges);
            let most_cost = u64::from(NO_WAY / 2 / var.size);
            *is_traveller &= edges > 0 && work <= MOST_WORK && { moves }
                .all(|&op| ops.costs[op as usize] <= most_cost);
            total += usize::from(*is_traveller) * work;
            pace.work(8 + edges.min(ops.len())).await;
        }
        (is_traveller.contains(&true) && total <= MOST_WORK_IN_ALL).then_some(())?;

        let (mut ways, mut stop_at) = (Vec::new(), vec![None; vars.facts.len()]);
        let mut held = pace.hold(0);
        for fact in 0..vars.facts.len() as FactId {
            if is_stop[fact as usize] && is_traveller[vars.var_id(fact) as usize] {
                let (var, value, at) = (*vars.var_of(fact), vars.value_of(fact), ways.len());
                stop_at[fact as usize] = Some(Stop {
                    var,
                    value,
                    ways: at,
                });
                ways.extend(ways_to(job, &makers, fact).await);
                held.set(size_of_val(&*ways) + task.bytes());
            }
        }
        let is_move: Vec<_> = ops.ids().map(|op| is_move(op, &is_traveller)).collect();
        Some(apart(Self::assemble(job, &makers, is_move, &stop_at, ways)).await)
    }

    async fn assemble(
        job: Job<'_>,
        makers: &Lists<OpId>,
        is_move: Vec<bool>,
        stop_at: &[Option<Stop>],
        ways: Vec<Way>,
    ) -> Self {
        let Job {
            task, goal, pace, ..
        } = job;
        let mut parts = Parts {
            vars: task.vars.clone(),
            numbers: task.numbers.clone(),
            words: task.words,
            rules: task.rules.rules.clone(),
            violations: task.constraints.violations.clone(),
            conflicts_block: task.conflicts_block,
            knows_start: task.constraints.knows_start,
            ..Parts::default()
        };
        let stop = |&fact: &FactId| stop_at[fact as usize];
        let (mut ops, mut stops, mut draft) = (Vec::new(), Lists::default(), Draft::default());
        for op in task.ops.ids() {
            let (pre, effects) = (&task.ops.pre[op], &task.ops.effects[op]);
            let (needs, places) = match is_move[op as usize] {
                false => (pre, pre),
                // One move into each goal stands for the trip there, once all else is done.
                true if makers[effects[0]][0] == op && goal.facts.contains(&effects[0]) => {
                    (&goal.facts[..], effects)
                }
                true => continue,
            };
            let extra = task.ops.extra(op);
            draft.pre = Guard {
                facts: needs
                    .iter()
                    .copied()
                    .filter(|it| stop(it).is_none())
                    .collect(),
                rest: extra.map_or(Test::TRUE, |extra| extra.test.clone()),
            };
            let places = places.iter().filter(|it| stop(it).is_some());
            let made = effects.iter().filter(|_| !is_move[op as usize]);
            (draft.writes).extend(made.chain(places.clone()).map(|&fact| Write::Assign(fact)));
            (draft.whens).extend(extra.iter().flat_map(|extra| extra.whens.iter().cloned()));
            let fixed = task.ops.costs[op as usize] * u64::from(!is_move[op as usize]);
            let varying = extra.and_then(|extra| extra.cost.clone());
            draft.cost = varying.unwrap_or(Expr::Constant(fixed as i64));
            parts.ops.push(&mut draft, &task.vars);
            stops.push(places.filter_map(stop));
            ops.push(op);
            pace.work(48 + 4 * needs.len() + task.step_work()).await;
        }
        Self {
            task: Task::new(parts, pace).await,
            origins: ops.iter().map(|&op| job.origin(op)).collect(),
            ops,
            is_move,
            stops,
            ways,
        }
    }

    /// The same run as `base`, in which each step is a trip.
    pub fn job<'a>(&'a self, base: Job<'a>) -> Job<'a> {
        Job {
            task: &self.task,
            origins: Some(&self.origins),
            ..base
        }
    }

    /// What the moves of a trip from this state cost, unless there is no way.
    #[inline]
    pub fn fare(&self, trip: OpId, state: &[u64]) -> Option<u64> {
        self.stops[trip].iter().try_fold(0, |total, stop| {
            let cost = self.ways[stop.ways + stop.var.value_in(state) as usize].cost;
            (cost != NO_WAY).then(|| total + u64::from(cost))
        })
    }

    /// Lists the operators of the first task that make up a trip that has a [fare](Self::fare).
    #[inline]
    pub fn spell_out(&self, trip: OpId, state: &[u64], ops: &mut Vec<OpId>) {
        ops.clear();
        for stop in &self.stops[trip] {
            let mut value = stop.var.value_in(state);
            while value != stop.value {
                let way = self.ways[stop.ways + value as usize];
                ops.push(way.first_move);
                value = way.next;
            }
        }
        let last = self.ops[trip as usize];
        ops.extend((!self.is_move[last as usize]).then_some(last));
    }

    pub fn bytes(&self) -> usize {
        let per_op = 2 * size_of_val(&*self.ops) + self.is_move.len();
        self.task.bytes() + per_op + self.stops.bytes() + size_of_val(&*self.ways)
    }
}

/// Whether each variable is written and read only as a traveller may be.
async fn independent(job: Job<'_>) -> Vec<bool> {
    let (Job { task, pace, .. }, vars) = (job, &job.task.vars);
    let mut is_free: Vec<_> = vars.vars.iter().map(|var| !var.derived).collect();
    let mut bind = |var: VarId| is_free[var as usize] = false;
    let mut bind_read = |read| {
        if let Read::Needs(fact) | Read::Variable(fact) = read {
            bind(vars.var_id(fact));
        }
    };
    let bodies = task.rules.rules.iter().map(|rule| &rule.body);
    for test in bodies
        .chain(&task.constraints.violations)
        .chain([&job.goal.rest])
    {
        test.for_each_read(&mut bind_read);
        pace.work(2 * test.size()).await;
    }
    for op in task.ops.ids() {
        let extra = task.ops.extra(op);
        extra.inspect(|extra| extra.for_each_read(&mut bind_read));
        let is_move = extra.is_none()
            && matches!(task.ops.effects[op], [made]
                if task.ops.pre[op].iter().all(|&need| vars.var_id(need) == vars.var_id(made)));
        if !is_move {
            (task.ops.possible_effects(op)).for_each(|fact| bind_read(Read::Variable(fact)));
        }
        pace.work(task.step_work() - task.words).await;
    }
    is_free
}

/// The way from each value of a traveller to one of them, by Dijkstra's algorithm.
async fn ways_to(job: Job<'_>, makers: &Lists<OpId>, place: FactId) -> Vec<Way> {
    let (ops, var) = (&job.task.ops, job.task.vars.var_of(place));
    let none = Way {
        cost: NO_WAY,
        first_move: 0,
        next: 0,
    };
    let (mut ways, mut agenda) = (vec![none; var.size as usize], <Agenda>::default());
    ways[(place - var.first) as usize].cost = 0;
    agenda.push(0, place - var.first);
    while let Some((distance, next)) = agenda.pop() {
        if distance > ways[next as usize].cost {
            continue;
        }
        for &first_move in &makers[var.first + next] {
            let cost = distance + ops.costs[first_move as usize] as u32;
            let sources = (ops.pre[first_move].first()).map_or(var.facts(), |&it| it..it + 1);
            job.pace.charge(sources.len());
            for value in sources.map(|fact| fact - var.first) {
                if cost < ways[value as usize].cost {
                    ways[value as usize] = Way {
                        cost,
                        first_move,
                        next,
                    };
                    agenda.push(cost, value);
                }
            }
        }
        job.pace.work(8).await;
    }
    ways
}
