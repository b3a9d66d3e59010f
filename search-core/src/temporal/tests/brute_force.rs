//! The meaning of time, by trying every start time and every order of instants. It shares nothing
//! with the planner or the validator.

use std::collections::{BTreeMap, BTreeSet, BinaryHeap};

use crate::model::*;

/// Each symbol has room for two atoms. A fact is 0 or 1.
pub(super) type Cells = [i8; 20];
/// For each cell, the value that it gets, or else what is added.
pub(super) type Writes = BTreeMap<usize, (bool, i8)>;

pub(super) fn cell(atom: &GroundAtom) -> usize {
    2 * atom.symbol as usize + atom.args.first().map_or(0, |&arg| arg as usize)
}

fn content(value: Value) -> i8 {
    match value {
        Value::Truth(truth) => truth.into(),
        Value::Object(object) => object as i8,
        other => other.word().expect("it is a number") as i8,
    }
}

pub(super) fn assignments(entries: &[(GroundAtom, Value)]) -> Writes {
    entries
        .iter()
        .map(|(atom, value)| (cell(atom), (true, content(*value))))
        .collect()
}

pub(super) fn written(mut cells: Cells, writes: &Writes) -> Cells {
    for (&at, &(is_set, value)) in writes {
        cells[at] = if is_set {
            value
        } else {
            cells[at].saturating_add(value)
        };
    }
    cells
}

pub(super) fn undone(taken: &Writes) -> Writes {
    taken
        .iter()
        .map(|(&at, &(is_set, value))| (at, (is_set, if is_set { 1 } else { -value })))
        .collect()
}

#[derive(Clone, Copy)]
pub(super) struct Reader<'a>(pub &'a Instance, pub &'a Cells, pub &'a [u32]);

impl Reader<'_> {
    fn object(self, term: Term) -> u32 {
        match term {
            Term::Variable(slot) => self.2[slot as usize],
            Term::Object(object) => object,
        }
    }

    fn cell(self, atom: &Atom) -> usize {
        2 * atom.symbol as usize
            + atom
                .args
                .first()
                .map_or(0, |&term| self.object(term) as usize)
    }

    pub fn holds(self, condition: &Condition) -> bool {
        match condition {
            Condition::Fact(atom) => match self
                .0
                .domain
                .rules
                .iter()
                .find(|rule| rule.symbol == atom.symbol)
            {
                Some(rule) => Reader(self.0, self.1, &[]).holds(&rule.body),
                None => self.1[self.cell(atom)] == 1,
            },
            Condition::Is(atom, term) => self.1[self.cell(atom)] as u32 == self.object(*term),
            Condition::Compare(comparison, left, right) => {
                comparison.holds(self.number(left), self.number(right))
            }
            Condition::Not(inner) => !self.holds(inner),
            Condition::And(parts) => parts.iter().all(|part| self.holds(part)),
            Condition::Or(parts) => parts.iter().any(|part| self.holds(part)),
            other => unreachable!("{other:?} is not generated"),
        }
    }

    pub fn number(self, number: &Number) -> i64 {
        match number {
            Number::Constant(value) => *value,
            Number::Variable { slot, first } => first + i64::from(self.2[*slot as usize]),
            Number::State(atom) => self.1[self.cell(atom)].into(),
            Number::Abs(inner) => self.number(inner).abs(),
            Number::Binary(operation, left, right) => operation
                .apply(self.number(left), self.number(right))
                .expect("it is small"),
            Number::Sum(_, filter, _) => (0..2)
                .filter(|&thing| Reader(self.0, self.1, &[self.2, &[thing]].concat()).holds(filter))
                .count() as i64,
            other => unreachable!("{other:?} is not generated"),
        }
    }

    pub fn writes(self, effects: &[Effect]) -> Writes {
        let mut writes = Writes::new();
        for effect in effects {
            let effect = match effect {
                Effect::If(condition, then, _) if self.holds(condition) => &then[0],
                other => other,
            };
            match effect {
                Effect::Add(atom) => _ = writes.insert(self.cell(atom), (true, 1)),
                Effect::Delete(atom) => _ = writes.entry(self.cell(atom)).or_insert((true, 0)),
                Effect::Assign(atom, term) => {
                    _ = writes.insert(self.cell(atom), (true, self.object(*term) as i8))
                }
                Effect::Update(atom, update, amount) => {
                    let amount = self.number(amount) as i8
                        * if *update == Update::Decrease { -1 } else { 1 };
                    writes.insert(self.cell(atom), (*update == Update::Set, amount));
                }
                _ => {}
            }
        }
        writes
    }

    pub fn is_safe(self) -> bool {
        !self
            .0
            .domain
            .constraints
            .iter()
            .any(|never| self.holds(&never.body))
    }
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct Running {
    step: Step,
    left: u64,
    is_fresh: bool,
    /// Its plain effects, once they have been seen.
    writes: Option<Writes>,
    gives: Writes,
    cost: i64,
}

/// Every way that a schedule so far can have gone.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Worlds {
    /// Each is a state, and the running steps whose plain effects it has.
    all: BTreeSet<(Cells, BTreeSet<Step>)>,
    running: Vec<Running>,
    /// It stops once nothing is fixed any more.
    time: u64,
    /// Time has passed, or is about to, since then.
    closed: Option<u64>,
}

fn agree(one: &Writes, other: &Writes) -> bool {
    one.iter().all(|(at, own)| {
        other
            .get(at)
            .is_none_or(|other| own == other || !own.0 && !other.0)
    })
}

impl Worlds {
    pub fn new(cells: Cells) -> Self {
        Self {
            all: [(cells, BTreeSet::new())].into(),
            running: Vec::new(),
            time: 0,
            closed: None,
        }
    }

    /// Something that is the same in every world.
    fn read<T: PartialEq>(
        &self,
        problem: &Instance,
        step: &Step,
        read: impl Fn(Reader<'_>) -> T,
    ) -> Option<T> {
        let mut all = self
            .all
            .iter()
            .map(|world| read(Reader(problem, &world.0, &step.args)));
        all.next().filter(|first| all.all(|other| other == *first))
    }

    fn need(&self, problem: &Instance, step: &Step, condition: &Condition) -> Option<()> {
        self.read(problem, step, |reader| reader.holds(condition))?
            .then_some(())
    }

    fn write(&mut self, writes: &Writes) -> Option<()> {
        let mut spanning = self
            .running
            .iter()
            .filter(|it| it.left > 0)
            .flat_map(|it| &it.writes);
        spanning.all(|other| agree(writes, other)).then_some(())?;
        self.all = std::mem::take(&mut self.all)
            .into_iter()
            .map(|(cells, done)| (written(cells, writes), done))
            .collect();
        Some(())
    }

    fn snap(
        &mut self,
        problem: &Instance,
        step: &Step,
        pre: &Condition,
        effects: &[Effect],
    ) -> Option<()> {
        self.need(problem, step, pre)?;
        self.write(&self.read(problem, step, |reader| reader.writes(effects))?)
    }

    /// Lets the plain effects of the spanning steps take place in every order, and checks each world.
    fn spread(&mut self, problem: &Instance) -> Option<()> {
        let mut open: Vec<_> = self.all.iter().cloned().collect();
        while let Some((cells, done)) = open.pop() {
            let whole = Reader(problem, &cells, &[]);
            let mut dues = problem
                .deadlines
                .iter()
                .filter(|due| Some(due.time) <= self.closed);
            (whole.is_safe() && dues.all(|due| whole.holds(&due.condition))).then_some(())?;
            for running in self
                .running
                .iter_mut()
                .filter(|it| it.left > 0 && !it.is_fresh)
            {
                let operator = &problem.domain.operators[running.step.operator as usize];
                let (reader, timing) = (
                    Reader(problem, &cells, &running.step.args),
                    operator.timing(),
                );
                reader.holds(&timing.during).then_some(())?;
                if done.contains(&running.step) {
                    continue;
                }
                let writes = reader.writes(&operator.effects);
                let is_dearer = operator.is_cost_written
                    && !timing.has_exact_moments()
                    && reader.number(&operator.cost) != running.cost;
                (reader.holds(&timing.pre)
                    && *running.writes.get_or_insert(writes.clone()) == writes
                    && !is_dearer)
                    .then_some(())?;
                let next = (
                    written(cells, &writes),
                    done.iter().chain([&running.step]).cloned().collect(),
                );
                open.extend(self.all.insert(next.clone()).then_some(next));
            }
        }
        let spanning: Vec<_> = self
            .running
            .iter()
            .filter(|it| it.left > 0)
            .flat_map(|it| &it.writes)
            .collect();
        spanning
            .iter()
            .all(|one| spanning.iter().all(|other| agree(one, other)))
            .then_some(())
    }

    /// Gives the step's duration and cost.
    pub fn start(&mut self, problem: &Instance, step: &Step) -> Option<(u64, u64)> {
        let operator = &problem.domain.operators[step.operator as usize];
        let timing = operator.timing();
        self.running
            .iter()
            .all(|other| other.step != *step)
            .then_some(())?;
        self.need(problem, step, &timing.pre)?;
        self.need(problem, step, &timing.uses.pre)?;
        let left = self.read(problem, step, |reader| reader.number(&timing.duration))? as u64;
        let cost = if operator.is_cost_written {
            self.read(problem, step, |reader| reader.number(&operator.cost))?
        } else {
            0
        };
        let taken = self.read(problem, step, |reader| reader.writes(&timing.uses.effects))?;
        self.snap(
            problem,
            step,
            &timing.at_start.pre,
            &timing.at_start.effects,
        )?;
        self.write(&taken)?;
        if left == 0 {
            self.snap(problem, step, &timing.pre, &operator.effects)?;
            self.snap(problem, step, &timing.at_end.pre, &timing.at_end.effects)?;
            self.write(&undone(&taken))?;
        } else {
            self.running.push(Running {
                step: step.clone(),
                left,
                is_fresh: true,
                writes: None,
                gives: undone(&taken),
                cost,
            });
            self.running.sort();
        }
        self.spread(problem).map(|()| (left, cost as u64))
    }

    /// One unit of time passes. Gives the steps that end then.
    pub fn tick(&mut self, problem: &Instance) -> Option<Vec<Step>> {
        self.running
            .iter_mut()
            .for_each(|running| running.is_fresh = false);
        self.closed = Some(self.time);
        self.spread(problem)?;
        let fixed = problem
            .events
            .iter()
            .map(|event| event.time)
            .chain(problem.deadlines.iter().map(|due| due.time));
        self.time = (self.time + 1).min(fixed.max().unwrap_or(0) + 1);
        self.running
            .iter_mut()
            .for_each(|running| running.left -= 1);
        let ending: Vec<_> = self
            .running
            .iter()
            .filter(|it| it.left == 0)
            .map(|it| it.step.clone())
            .collect();
        let landed = std::mem::take(&mut self.all)
            .into_iter()
            .filter(|world| ending.iter().all(|step| world.1.contains(step)));
        self.all = landed
            .map(|(cells, done)| {
                (
                    cells,
                    done.into_iter()
                        .filter(|step| !ending.contains(step))
                        .collect(),
                )
            })
            .collect();
        Some(ending)
    }

    pub fn end(&mut self, problem: &Instance, step: &Step) -> Option<()> {
        let done = self
            .running
            .remove(self.running.iter().position(|it| it.step == *step)?);
        let timing = problem.domain.operators[step.operator as usize].timing();
        self.snap(problem, step, &timing.at_end.pre, &timing.at_end.effects)?;
        self.write(&done.gives)?;
        self.spread(problem)
    }

    pub fn event(&mut self, problem: &Instance) -> Option<()> {
        let Some(event) = problem.events.iter().find(|event| event.time == self.time) else {
            return Some(());
        };
        self.write(&assignments(&event.writes))?;
        self.spread(problem)
    }

    /// The worth of the wishes that it misses, if a schedule can stop here.
    pub fn stop(&self, problem: &Instance) -> Option<u64> {
        let reader = Reader(problem, &self.all.first()?.0, &[]);
        let missed = problem
            .wishes
            .iter()
            .filter(|wish| !reader.holds(&wish.condition));
        (self.running.is_empty() && reader.holds(&problem.goal))
            .then(|| missed.map(|wish| content(wish.worth) as u64).sum())
    }
}

pub(super) fn start_of(problem: &Instance) -> Cells {
    written(Cells::default(), &assignments(&problem.init))
}

pub(super) fn steps_of(problem: &Instance) -> Vec<Step> {
    let own = |(operator, lifted): (u32, &Operator)| match lifted.params.len() {
        0 => vec![Step {
            operator,
            args: Args::new(),
        }],
        _ => (0..2)
            .map(|arg| Step {
                operator,
                args: [arg][..].into(),
            })
            .collect(),
    };
    (0..).zip(&problem.domain.operators).flat_map(own).collect()
}

/// The least cost of a schedule, if there is one. It is `Err` if that takes too long to tell.
pub(super) fn least_cost(problem: &Instance, start: Cells) -> Result<Option<u64>, ()> {
    const MOST_NODES: usize = 1500;
    let (steps, root) = (steps_of(problem), Worlds::new(start));
    let (mut best, mut seen) = (root.stop(problem), BTreeSet::new());
    let mut open = BinaryHeap::from([(0_i64, root, true)]);
    while let Some((negated, mut worlds, awaits_event)) = open.pop() {
        let cost = -negated as u64;
        if best.is_some_and(|best| best <= cost) {
            break;
        }
        if awaits_event && worlds.event(problem).is_none() || !seen.insert(worlds.clone()) {
            continue;
        }
        (seen.len() <= MOST_NODES).then_some(()).ok_or(())?;
        let mut reach = |cost: u64, next: Worlds, may_stop: bool, awaits_event| {
            let total = next
                .stop(problem)
                .filter(|_| may_stop)
                .map(|missed| cost + missed);
            best = best.into_iter().chain(total).min();
            open.push((-(cost as i64), next, awaits_event));
        };
        for step in &steps {
            let mut next = worlds.clone();
            if let Some((duration, own)) = next.start(problem, step) {
                reach(cost + own, next, duration == 0, false);
            }
        }
        let Some(ending) = worlds.tick(problem) else {
            continue;
        };
        let (may_stop, mut orders) = (!ending.is_empty(), vec![(worlds, ending)]);
        while let Some((worlds, left)) = orders.pop() {
            for step in &left {
                let mut next = worlds.clone();
                orders.extend(next.end(problem, step).map(|()| {
                    (
                        next,
                        left.iter().filter(|it| *it != step).cloned().collect(),
                    )
                }));
            }
            if left.is_empty() {
                reach(cost + 1, worlds, may_stop, true);
            }
        }
    }
    Ok(best)
}

/// The cost of a schedule, if it is valid.
pub(super) fn cost_of(problem: &Instance, steps: &[TimedStep]) -> Option<u64> {
    let makespan = steps.iter().map(|step| step.end).max().unwrap_or(0);
    let (mut worlds, mut total) = (Worlds::new(start_of(problem)), makespan);
    for time in 0..=makespan {
        if time > 0 {
            worlds.tick(problem)?;
        }
        let mut ending: Vec<_> = steps
            .iter()
            .filter(|step| step.end == time && step.start < time)
            .collect();
        ending.sort_by_key(|step| step.end_rank);
        ending
            .iter()
            .try_for_each(|step| worlds.end(problem, &step.step))?;
        if time < makespan || steps.iter().any(|step| step.start == time) {
            worlds.event(problem)?;
        }
        for step in steps.iter().filter(|step| step.start == time) {
            let (duration, cost) = worlds.start(problem, &step.step)?;
            (time + duration == step.end).then_some(())?;
            total += cost;
        }
    }
    Some(total + worlds.stop(problem)?)
}
