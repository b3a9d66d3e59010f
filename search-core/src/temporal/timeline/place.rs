//! Orders a new step after all that it interferes with.

use super::network::{Kind, NodeId, Point};
use super::{Entry, Time, Timeline};
use crate::task::{OpId, Test};
use crate::temporal::activity::{Activity, Moment};
use crate::temporal::change::{self, Change, Deltas, Resource};
use crate::temporal::compile::{Role, Span};
use crate::temporal::gauges::GaugeId;

/// Something that a step does, which is noted once all its waits are known. Otherwise it would wait
/// for itself.
#[derive(Clone, Copy)]
enum Note {
    Read(Resource),
    Write(Resource, Change),
    Need(GaugeId, f64),
    Shift(GaugeId, f64),
}

/// What the step in hand does to a gauge.
#[derive(Clone, Copy)]
struct Own {
    gauge: GaugeId,
    fallen: f64,
    risen: f64,
    /// The rises of others that it waits for.
    awaited: f64,
}

#[derive(Default)]
pub(super) struct Buffers {
    /// The state part-way through the step.
    pub state: Vec<u64>,
    /// The words of it that the step has changed.
    pub strayed: Vec<usize>,
    before: Vec<u64>,
    notes: Vec<(Note, Point)>,
    own: Vec<Own>,
    terms: Vec<(u32, f64)>,
    shifts: Vec<(GaugeId, f64)>,
}

impl Buffers {
    pub fn new(state: &[u64]) -> Self {
        Self {
            state: state.to_vec(),
            ..Self::default()
        }
    }
}

impl<'a> Timeline<'a> {
    /// Gives a time to the last entry.
    pub(super) fn place(&mut self, op: OpId) -> Option<()> {
        let (timed, at) = (self.timed, self.len() - 1);
        let placing = &mut self.placing;
        placing.notes.clear();
        placing.own.clear();
        match timed.role(op) {
            Role::Idle => return None,
            Role::Event(event) => {
                let (time, moment) = &timed.events[event as usize];
                let (begin, finish) = self.clock.event(*time);
                self.entries[at].node = self.network.add(Kind::Fixed, begin)?;
                self.events += 1;
                self.perform(moment, (0, finish - begin), None)?;
                self.stamp_own_variables(op, 0);
            }
            Role::Whole(_) => {
                let (activity, duration, gives) = self.begin(op)?;
                self.finish(activity, duration, &gives)?;
            }
            Role::Start(_) => {
                let (activity, duration, gives) = self.begin(op)?;
                self.entries[at].gives = Some(gives);
                self.open.push(at);
                self.stamp_own_variables(op, self.clock.span(Span::End, duration).0);
                self.commit()?;
                for resource in activity.end.written(timed) {
                    self.closers[resource as usize].push(at as u32);
                    self.closer_trail.push((at, resource));
                }
            }
            Role::End(_) => {
                let step = timed.representative(&timed.step(op))?;
                let start = *self.latest.get(&step)? as usize;
                let Entry {
                    node,
                    gives: Some(gives),
                    ..
                } = self.entries.get(start)?.clone()
                else {
                    return None;
                };
                let Kind::Step(_, duration) = self.network.nodes[node as usize].kind else {
                    return None;
                };
                (
                    self.entries[at].node,
                    self.entries[at].closes,
                    self.is_closed[start],
                ) = (node, Some(start), true);
                self.open.retain(|&open| open != start);
                self.finish(timed.activity(step, self.pace).ok()?, duration, &gives)?;
                self.stamp_own_variables(op, self.clock.span(Span::End, duration).0);
            }
        }
        self.commit()
    }

    fn node(&self) -> NodeId {
        self.entries[self.len() - 1].node
    }

    fn begin(&mut self, op: OpId) -> Option<(&'a Activity, u64, Deltas)> {
        let (timed, vars, at) = (self.timed, self.timed.vars(), self.len() - 1);
        let step = timed.grounding.first_case(op);
        let (activity, state) = (timed.activity(step, self.pace).ok()?, &self.placing.state);
        let duration = timed.ticks(
            timed.operator(op),
            activity.duration.value(vars, state).ok()?,
        )?;
        if let Some(cost) = &activity.cost {
            let price = timed.price(cost.value(vars, state).ok()?).ok()?;
            self.entries[at].price = self.entries[at].price.plus(price)?;
        }
        let node = self.network.add(Kind::Step(step, duration), 0)?;
        let previous = self.latest.insert(step, at as u32).unwrap_or(u32::MAX);
        (self.entries[at].node, self.entries[at].previous) = (node, previous);
        if let Some(previous) = self
            .entries
            .get(previous as usize)
            .filter(|_| !timed.is_pddl() && !timed.is_untimed)
            && let Kind::Step(_, lasted) = self.network.nodes[previous.node as usize].kind
        {
            let offset = self.clock.span(Span::End, lasted).1;
            self.network.order(
                Point {
                    node: previous.node,
                    offset,
                },
                Point { node, offset: 0 },
            )?;
        }
        let span = |span| self.clock.span(span, duration);
        let (start, plain, during) = (span(Span::Start), span(Span::Plain), span(Span::During));
        if activity.has_exact_moments && !activity.plain.is_empty() {
            // The plain precondition is read before the start's effects too.
            self.perform(&activity.plain, start, Some(&Deltas::from([])))?;
        }
        let (taken, own) = (
            activity.uses.deltas(vars, &self.placing.state).ok()?,
            activity.start.deltas(vars, &self.placing.state).ok()?,
        );
        self.perform(&activity.uses, start, Some(&taken))?;
        self.perform(&activity.start, start, Some(&own))?;
        let has_during = !activity.during.is_empty() && duration > 0;
        if has_during {
            self.perform(&activity.during, during, None)?;
        }
        self.perform(&activity.plain, plain, None)?;
        if has_during && !activity.plain.whens.is_empty() {
            (activity.during.pre.holds(vars, &self.placing.state) == Ok(true)).then_some(())?;
            self.perform(&activity.during, during, None)?;
        }
        Some((activity, duration, activity.gives(&taken)))
    }

    fn finish(&mut self, activity: &Activity, duration: u64, gives: &Deltas) -> Option<()> {
        let (begin, finish) = self.clock.span(Span::End, duration);
        self.perform(&activity.end, (begin, finish), None)?;
        let is_whole = self.entries[self.len() - 1].closes.is_none();
        let begin = if is_whole && !activity.has_exact_moments {
            0
        } else {
            begin
        };
        self.change(gives, self.points((begin, finish)))
    }

    fn points(&self, span: (Time, Time)) -> [Point; 2] {
        [span.0, span.1].map(|offset| Point {
            node: self.node(),
            offset,
        })
    }

    /// Reads a moment and makes its changes, or these instead.
    fn perform(
        &mut self,
        moment: &Moment,
        span: (Time, Time),
        deltas: Option<&Deltas>,
    ) -> Option<()> {
        if moment.is_empty() {
            return Some(());
        }
        (moment.pre != Test::FALSE).then_some(())?;
        let [begin, finish] = self.points(span);
        for &resource in &moment.exact_reads {
            self.read_exactly(resource, [begin, finish])?;
        }
        let first_need = self.placing.notes.len();
        for need in &moment.needs {
            self.await_level(need.gauge, need.least, begin)?;
            self.placing
                .notes
                .push((Note::Need(need.gauge, need.least), finish));
        }
        match (deltas, &moment.fixed) {
            (Some(deltas), _) | (None, Some(deltas)) => self.change(deltas, [begin, finish])?,
            _ => self.change(
                &moment.deltas(self.timed.vars(), &self.placing.state).ok()?,
                [begin, finish],
            )?,
        }
        // A step's own fall comes after its precondition, so it cannot spoil that.
        for (note, _) in &mut self.placing.notes[first_need..][..moment.needs.len()] {
            if let Note::Need(gauge, least) = note {
                let own = self.placing.shifts.iter().find(|shift| shift.0 == *gauge);
                *least += own.map_or(0.0, |shift| shift.1.min(0.0));
            }
        }
        Some(())
    }

    fn read_exactly(&mut self, resource: Resource, [begin, finish]: [Point; 2]) -> Option<()> {
        self.placing.notes.push((Note::Read(resource), finish));
        self.network
            .order(self.ledger.usages[resource as usize].written, begin)
    }

    fn own(&mut self, gauge: GaugeId) -> &mut Own {
        let own = &mut self.placing.own;
        let at = own
            .iter()
            .position(|it| it.gauge == gauge)
            .unwrap_or_else(|| {
                own.push(Own {
                    gauge,
                    fallen: 0.0,
                    risen: 0.0,
                    awaited: 0.0,
                });
                own.len() - 1
            });
        &mut own[at]
    }

    /// Waits until a gauge is surely this high, and says whether it ever is.
    fn await_level(&mut self, gauge: GaugeId, least: f64, begin: Point) -> Option<bool> {
        let own = *self.own(gauge);
        let wanted = least - self.ledger.worst(gauge) - own.fallen - own.risen;
        let (done, total) = self.ledger.rises_for(gauge, wanted, &mut self.network);
        self.own(gauge).awaited = own.awaited.max(total);
        self.network.order(done, begin).map(|()| total >= wanted)
    }

    fn change(&mut self, deltas: &Deltas, [begin, finish]: [Point; 2]) -> Option<()> {
        let (timed, vars, deltas) = (self.timed, self.timed.vars(), change::real(deltas));
        let (gauges, placing) = (&timed.gauges, &mut self.placing);
        placing.terms.clear();
        placing.shifts.clear();
        if deltas.is_empty() {
            return Some(());
        }
        for &delta in deltas {
            let word = vars
                .vars
                .get(delta.resource as usize)
                .map(|var| var.field.word as usize);
            placing
                .strayed
                .push(word.unwrap_or_else(|| delta.resource as usize - vars.vars.len()));
            for earlier in self.ledger.before_write(delta.resource, delta.change) {
                self.network.order(earlier, begin)?;
            }
            if gauges.is_watched[delta.resource as usize] {
                placing.terms.extend(
                    timed
                        .terms_touched(delta, &placing.state)
                        .map(|term| (term, 0.0)),
                );
            }
        }
        placing.terms.sort_unstable_by_key(|term| term.0);
        placing.terms.dedup_by_key(|term| term.0);
        for (term, value) in &mut placing.terms {
            *value = gauges.terms[*term as usize].value(vars, &placing.state);
        }
        let needs_before = !timed.task().rules.is_empty() || !timed.dues.is_empty();
        if needs_before {
            placing.before.clone_from(&placing.state);
        }
        change::apply(deltas, vars, &mut placing.state).ok()?;
        if needs_before {
            timed
                .task()
                .rederive(&placing.before, &mut placing.state, &mut self.scratch);
        }
        self.network.work += 16 * deltas.len() + 12 * placing.terms.len();
        for at in 0..self.placing.terms.len() {
            let (term, old) = self.placing.terms[at];
            let term = &gauges.terms[term as usize];
            let shift = term.value(vars, &self.placing.state) - old;
            match self
                .placing
                .shifts
                .last_mut()
                .filter(|last| last.0 == term.gauge)
            {
                Some(last) => last.1 += shift,
                None => self.placing.shifts.push((term.gauge, shift)),
            }
            for &resource in &term.reads {
                self.read_exactly(resource, [begin, finish])?;
            }
        }
        for at in 0..self.placing.shifts.len() {
            let (gauge, amount) = self.placing.shifts[at];
            if amount != 0.0 {
                self.shift(gauge, amount, [begin, finish])?;
            }
        }
        for delta in deltas {
            self.placing
                .notes
                .push((Note::Write(delta.resource, delta.change), finish));
            for &due in timed.due_watchers.get(delta.resource).unwrap_or_default() {
                self.meet(due, finish)?;
            }
        }
        Some(())
    }

    fn shift(&mut self, gauge: GaugeId, amount: f64, [begin, finish]: [Point; 2]) -> Option<()> {
        self.placing
            .notes
            .push((Note::Shift(gauge, amount), finish));
        if amount > 0.0 {
            self.own(gauge).risen += amount;
            return Some(());
        }
        self.own(gauge).fallen += amount;
        let watched = &self.timed.gauges.gauges[gauge as usize];
        if let (Some(floor), Some((violation, _))) = (watched.floor, watched.violation)
            && !self.await_level(gauge, floor, begin)?
        {
            // The gauge's own sum may be off by rounding.
            let violation = &self.timed.task().constraints.violations[violation as usize];
            (violation.holds(self.timed.vars(), &self.placing.state) == Ok(false)).then_some(())?;
        }
        let own = *self.own(gauge);
        let left = self.ledger.worst(gauge) + own.fallen + own.awaited;
        self.network
            .order(self.ledger.before_fall(gauge, left), begin)
    }

    /// A write to what a deadline reads comes in time, unless it only adds to what holds already.
    fn meet(&mut self, due: u32, finish: Point) -> Option<()> {
        let (due, vars, placing) = (
            &self.timed.dues[due as usize],
            self.timed.vars(),
            &self.placing,
        );
        let room = |state| match due.test {
            Test::Within { word, least, most } if least == i64::MIN || most == i64::MAX => {
                let value: &[u64] = state;
                Some(
                    i128::from(value[word as usize] as i64) * if most == i64::MAX { 1 } else { -1 },
                )
            }
            Test::Fact(_) => Some(0),
            _ => None,
        };
        let holds = |state| due.test.holds(vars, state) == Ok(true);
        let (before, after) = (&placing.before[..], &placing.state[..]);
        if holds(before)
            && holds(after)
            && due.reads.len() == 1
            && room(before).is_some_and(|it| Some(it) <= room(after))
        {
            return Some(());
        }
        let time = self.clock.start(due.time);
        for &resource in &due.reads {
            self.network
                .cap(self.ledger.usages[resource as usize].written, time)?;
        }
        self.network.cap(finish, time)
    }

    fn commit(&mut self) -> Option<()> {
        for at in 0..self.placing.notes.len() {
            let (note, finish) = self.placing.notes[at];
            match note {
                Note::Read(resource) => {
                    self.ledger.note_read(resource, finish, &mut self.network);
                    self.precede_ends(resource, finish)?;
                    self.precede_events(resource, finish)?;
                }
                Note::Write(resource, change) => {
                    self.ledger
                        .note_write(resource, change, finish, &mut self.network);
                    self.precede_events(resource, finish)?;
                }
                Note::Need(gauge, least) => {
                    self.ledger
                        .note_need(gauge, least, finish, &mut self.network)
                }
                Note::Shift(gauge, amount) => self.ledger.note_shift(gauge, amount, finish),
            }
        }
        self.network.work += 10 * self.placing.notes.len();
        self.placing.notes.clear();
        Some(())
    }

    /// The end of an open envelope is sure to come later, so a step that does not fit inside it is
    /// refused at once.
    fn precede_ends(&mut self, resource: Resource, finish: Point) -> Option<()> {
        /// Older envelopes on one resource have mostly closed, and any other is checked at its end.
        const MOST_LOOKED_AT: usize = 8;
        for &start in self
            .closers
            .get(resource as usize)
            .into_iter()
            .flatten()
            .rev()
            .take(MOST_LOOKED_AT)
        {
            let node = self.entries[start as usize].node;
            if let Kind::Step(_, duration) = self.network.nodes[node as usize].kind
                && !self.is_closed[start as usize]
            {
                let offset = self.clock.span(Span::End, duration).0;
                self.network.order(finish, Point { node, offset })?;
            }
        }
        Some(())
    }

    fn precede_events(&mut self, resource: Resource, finish: Point) -> Option<()> {
        let writers = self.event_writers.get(resource).unwrap_or_default();
        match writers.get(writers.partition_point(|&event| event < self.events)) {
            Some(&next) => self.network.cap(
                finish,
                self.clock.event(self.timed.events[next as usize].0).0,
            ),
            None => Some(()),
        }
    }

    /// Says when the facts that only the classical problem has take their values, for its heuristic.
    fn stamp_own_variables(&mut self, op: OpId, offset: Time) {
        let (timed, point) = (
            self.timed,
            Point {
                node: self.node(),
                offset,
            },
        );
        for &fact in &timed.task().ops.effects[op] {
            if timed.grounding.atom(fact)[0] as usize >= timed.problem.domain.symbols.len() {
                self.ledger.stamp(timed.vars().var_id(fact), point);
            }
        }
    }
}
