//! Progression search that remembers where each task leads from each state.
//!
//! This is a chart parser (Earley, 1970) whose positions are states. A call has one entry for each
//! state that it is made in, with the callers that wait for it and the states that it has ended in.
//! So left recursion is finite, and no task is worked out twice. A call that is the last thing in its
//! method stays in its caller's entry, which keeps loops linear. By cost, this is the A* parsing of
//! Klein and Manning (2003).

use std::collections::hash_map::Entry::{Occupied, Vacant};

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::frontier::{Frontier, Key, Order};
use super::novelty::{Novelty, Standing};
use super::prospects::{Goals, Prospects};
use super::versions::{Version, Versions};
use super::{Account, Ending, Errand, achieve, verdict};
use crate::engines::Strategy;
use crate::job::Route;
use crate::lifted::{Bound, Frame, Machine, Op, Options, Pc, Stop, scramble};
use crate::pace::QUANTUM;
use crate::search::{Limit, NoPlan};

/// The entry of the problem's own tasks.
const ROOT: u32 = 0;
/// Ends a list of links, callers or answers.
const NONE: u32 = u32::MAX;

/// One line of choices within an entry.
#[derive(Clone, Copy)]
struct Line {
    entry: u32,
    /// The last of its choices.
    link: u32,
    /// What it has paid since the entry began, with the number of steps and turns of a recursion.
    spent: Bound,
    standing: Standing,
}

/// A line that has been put aside.
#[derive(Clone, Copy)]
struct Item {
    line: Line,
    pc: Pc,
    /// Where its registers are among the words.
    registers: u32,
    version: Version,
    next: Next,
}

#[derive(Clone, Copy)]
enum Next {
    Run,
    /// List the options at its choice.
    List,
    Take(Options),
    /// Ask a planner for its `achieve`.
    Plan,
}

#[derive(Clone, Copy)]
enum Link {
    /// Where the choice is among the words.
    Choice { earlier: u32, choice: u32 },
    /// The choices of a task that has ended.
    Task { earlier: u32, last: u32 },
}

/// A call, in some state.
struct Entry {
    /// The latest of the items that wait for it, and of the ways in which it has ended.
    caller: u32,
    answer: u32,
    /// What its first caller has spent and has left, with all the callers above.
    outside: Bound,
    /// How much of the problem's own list that caller has left.
    unfinished: u32,
    standing: Standing,
    /// Where the goals are that its callers may still bring about.
    later: u32,
}

/// A plan that has been found.
pub(super) struct Found {
    pub choices: Route,
    pub cost: u64,
}

pub(super) struct Chart<'a> {
    errand: Errand<'a>,
    order: Order,
    machine: Machine<'a>,
    account: Account<'a>,
    frame: Frame,
    ending: Ending,
    prospects: Prospects<'a>,
    novelty: Novelty,
    versions: Versions,
    frontier: Frontier,
    items: Vec<Item>,
    free_items: Vec<u32>,
    entries: Vec<Entry>,
    /// Each caller and each answer has the one before it in its entry.
    callers: Vec<(Item, u32)>,
    answers: Vec<(Line, Version, u32)>,
    links: Vec<Link>,
    /// Registers, options and choices.
    words: Vec<u32>,
    goal_sets: Vec<u64>,
    /// The entry of each call.
    table: FxHashMap<u128, u32>,
    /// The least cost at which each point has been reached.
    seen: FxHashMap<u128, u64>,
    /// The cost of the best plan, and its last choice if it was found here.
    best: Option<(u64, Option<u32>)>,
    /// No plan has been left out, as far as the search has come.
    pub is_complete: bool,
    /// Some choice has had more than one option.
    pub has_chosen: bool,
    pub has_met_fatal: bool,
}

impl<'a> Chart<'a> {
    pub fn new(errand: Errand<'a>, order: Order, account: Account<'a>) -> Self {
        let mut machine = errand.machine();
        machine.store.is_hashing = true;
        let prospects = Prospects::new(errand, &mut machine);
        let mut chart = Self {
            errand,
            order,
            account,
            frame: Frame::root(errand.program),
            ending: Ending::new(errand),
            novelty: Novelty::new(errand, matches!(order, Order::Wide | Order::Deep)),
            versions: Versions::new(&mut machine.store),
            frontier: Frontier::new(order),
            items: Vec::new(),
            free_items: Vec::new(),
            entries: vec![Entry {
                caller: NONE,
                answer: NONE,
                outside: Bound::default(),
                unfinished: 0,
                standing: Standing::default(),
                later: 0,
            }],
            callers: Vec::new(),
            answers: Vec::new(),
            links: Vec::new(),
            words: Vec::new(),
            goal_sets: prospects.none().to_vec(),
            prospects,
            machine,
            table: FxHashMap::default(),
            seen: FxHashMap::default(),
            best: None,
            is_complete: true,
            has_chosen: false,
            has_met_fatal: false,
        };
        let mut line = chart.first_line(ROOT);
        if let Some(position) = errand.position {
            let callers: Vec<_> = position.callers(errand.program).collect();
            for &(pc, registers) in callers.iter().rev() {
                chart.frame.load(pc, registers);
                let later = chart.goals_after_call(line);
                let entry = chart.open_entry(line, &later);
                chart.wait_for(entry, line);
                line = chart.first_line(entry);
            }
            chart
                .frame
                .load(position.frame.pc, &position.frame.registers);
        }
        chart.queue(line, Next::Run);
        chart
    }

    /// Looks only for plans that are cheaper than this.
    pub fn look_below(&mut self, cost: Option<u64>) {
        self.best = cost.map(|cost| (cost, None));
    }

    /// The first plan in its order. It gives up after about so much work.
    pub async fn search(&mut self, work: u64) -> Result<Found, NoPlan> {
        let until = self.account.pace.spent().saturating_add(work);
        while let Some((key, id)) = self.frontier.pop() {
            let is_settled = |(cost, link): (u64, Option<u32>)| match self.order {
                Order::Cheapest => cost <= key.0,
                _ => link.is_some(),
            };
            if self.best.is_some_and(is_settled) {
                break;
            }
            if let Some(line) = self.resume(key, id)? {
                self.plan_gap(line).await?;
            }
            if self.machine.work > QUANTUM as usize {
                let bytes = self.bytes();
                self.has_met_fatal = self.machine.fatal.is_some();
                self.account.settle(&mut self.machine, bytes).await?;
                if self.account.pace.spent() > until {
                    self.is_complete = false;
                    break;
                }
            }
        }
        self.has_met_fatal = self.machine.fatal.is_some();
        self.account
            .pace
            .charge(std::mem::take(&mut self.machine.work));
        match self.best {
            Some((cost, Some(link))) if self.machine.fatal.is_none() => Ok(Found {
                choices: self.choices_up_to(link),
                cost,
            }),
            _ => Err(verdict(&mut self.machine, self.is_complete)),
        }
    }

    /// Goes on with an item. Gives its line if a planner has to be asked.
    fn resume(&mut self, key: Key, id: u32) -> Result<Option<Line>, Limit> {
        let (item, program) = (self.items[id as usize], self.errand.program);
        let depth = program.at(item.pc).depth as usize;
        (self.frame).load(item.pc, &self.words[item.registers as usize..][..depth]);
        (self.frame.cost, self.frame.steps) = (item.line.spent.cost, item.line.spent.steps);
        let changes = self.versions.visit(item.version, &mut self.machine.store);
        self.machine.work += 48 + 6 * changes;
        let mut options = match item.next {
            Next::Run | Next::Plan => {
                self.free_items.push(id);
                if matches!(item.next, Next::Plan) {
                    return Ok(Some(item.line));
                }
                return self.advance(item.line, key).map(|()| None);
            }
            Next::List => self.list()?,
            Next::Take(options) => options,
        };
        let option = options.pop(&self.words);
        if options.is_empty() {
            self.free_items.push(id);
        } else {
            self.has_chosen = true;
            self.items[id as usize].next = Next::Take(options);
            match program.at(item.pc).op {
                Op::Achieve(_) => self.frontier.put_off(key, id),
                _ => self.frontier.push(key, id),
            }
        }
        let mut line = item.line;
        if option.is_some_and(|option| self.take(&mut line, &option)) {
            match program.at(item.pc).op {
                Op::Achieve(_) if !self.machine.is_achieved(program, &mut self.frame) => {
                    self.wander(line, 0);
                }
                _ => self.advance(line, key)?,
            }
        }
        Ok(None)
    }

    fn list(&mut self) -> Result<Options, Limit> {
        self.account.expand()?;
        let Errand {
            program, script, ..
        } = self.errand;
        let mut options = (self.machine).options(program, &self.frame, &mut self.words, script);
        self.machine.narrow(program, &mut self.frame, &mut options);
        Ok(options)
    }

    fn take(&mut self, line: &mut Line, option: &[u32]) -> bool {
        let (
            Errand {
                program, script, ..
            },
            pc,
        ) = (self.errand, self.frame.pc);
        if !self.machine.take(program, &mut self.frame, option, script) {
            return false;
        }
        self.account.stats.generated += 1;
        let choice = self.words.len() as u32;
        self.words.extend_from_slice(&[pc, option.len() as u32]);
        self.words.extend_from_slice(option);
        let earlier = std::mem::replace(&mut line.link, self.links.len() as u32);
        self.links.push(Link::Choice { earlier, choice });
        true
    }

    /// Carries a line on until it fails, ends, or has to wait its turn.
    fn advance(&mut self, mut line: Line, turn: Key) -> Result<(), Limit> {
        let Errand {
            program, script, ..
        } = self.errand;
        let until = self.machine.work + QUANTUM as usize;
        while self.machine.work < until {
            let stop = self.machine.run(program, &mut self.frame, script);
            line.spent = self.spent();
            match stop {
                Stop::Stepped => {}
                Stop::Failed => return Ok(()),
                // An entry's first caller, and an answer's first line, must be the cheapest.
                Stop::Call { is_last: false, .. } | Stop::Return
                    if self.order == Order::Cheapest && self.estimate(line).cost > turn.0 =>
                {
                    break;
                }
                Stop::Return => return Ok(self.answer(line)),
                Stop::Call { task, is_last } => {
                    let Some(callee) = self.call(line, task, is_last) else {
                        return Ok(());
                    };
                    line = callee;
                    if program.tasks.is_recursive[task as usize] {
                        self.frame.steps += 1;
                        if self.is_new(line) {
                            self.assess(&mut line, is_last);
                            self.queue(line, Next::List);
                        }
                        return Ok(());
                    }
                }
                Stop::Choice => {
                    match &program.at(self.frame.pc).op {
                        Op::Achieve(_) if script.is_none() => {
                            return Ok(self.queue_if_new(line, Next::Plan));
                        }
                        Op::Turn(turns) => self.is_complete &= !turns.may_interleave,
                        _ => {}
                    }
                    let rows = self.words.len();
                    let mut options = self.list()?;
                    if !options.is_single() {
                        match !options.is_empty() && self.is_new(line) {
                            true => self.queue(line, Next::Take(options)),
                            false => self.words.truncate(rows),
                        }
                        return Ok(());
                    }
                    let option = options.pop(&self.words).unwrap_or_default();
                    self.words.truncate(rows);
                    if !self.take(&mut line, &option) {
                        return Ok(());
                    }
                }
            }
        }
        self.queue(line, Next::Run);
        Ok(())
    }

    fn spent(&self) -> Bound {
        let Frame { cost, steps, .. } = self.frame;
        Bound { cost, steps }
    }

    /// Begins a task with the machine's arguments, and gives its line, unless it has begun before
    /// or cannot lead to the goal.
    fn call(&mut self, line: Line, task: u32, is_last: bool) -> Option<Line> {
        let later = self.goals_after_call(line);
        let (unmet, call) = (
            &self.machine.store.unmet,
            (self.frame.pc, &*self.frame.registers),
        );
        self.prospects
            .are_open(unmet, &later, Some(call))
            .then_some(())?;
        let mut callee = line;
        if !is_last {
            let words = std::iter::once(&task).chain(&self.machine.arguments);
            let words = words.map(|&word| word.into()).chain(later.iter().copied());
            let key = fingerprint(self.machine.store.fingerprint, words);
            let fresh = self.entries.len() as u32;
            let entry = *self.table.entry(key).or_insert(fresh);
            if entry == fresh {
                self.open_entry(line, &later);
            }
            self.wait_for(entry, line);
            (entry == fresh).then_some(())?;
            callee = self.first_line(entry);
        }
        let first = self.errand.program.tasks.entries[task as usize];
        self.frame.load(first, &self.machine.arguments);
        Some(callee)
    }

    /// The goals that may still be brought about once the frame's call has ended.
    fn goals_after_call(&mut self, line: Line) -> Goals {
        let mut later = Goals::from_slice(self.goals_after(line.entry));
        let Frame { pc, registers, .. } = &self.frame;
        self.machine.work += 24 + self.prospects.add_after(*pc, registers, &mut later);
        later
    }

    fn goals_after(&self, entry: u32) -> &[u64] {
        let first = self.entries[entry as usize].later as usize;
        &self.goal_sets[first..][..self.machine.store.unmet.len()]
    }

    fn open_entry(&mut self, caller: Line, later: &[u64]) -> u32 {
        let (outer, tariff) = (
            &self.entries[caller.entry as usize],
            self.errand.library.tariff,
        );
        let rest = (self.machine).rest(
            self.errand.program,
            self.frame.pc + 1,
            &self.frame.registers,
        );
        let is_the_same = self.goals_after(caller.entry) == later;
        let entry = Entry {
            caller: NONE,
            answer: NONE,
            outside: outer.outside.plus(caller.spent, tariff).plus(rest, tariff),
            unfinished: self.unfinished(caller),
            standing: caller.standing,
            later: if is_the_same {
                outer.later
            } else {
                self.goal_sets.len() as u32
            },
        };
        if !is_the_same {
            self.goal_sets.extend_from_slice(later);
        }
        self.entries.push(entry);
        self.entries.len() as u32 - 1
    }

    fn first_line(&mut self, entry: u32) -> Line {
        (self.frame.cost, self.frame.steps) = (0, 0);
        let version = self.versions.commit(&mut self.machine.store);
        Line {
            entry,
            link: NONE,
            spent: Bound::default(),
            standing: self.entries[entry as usize].standing.since(version),
        }
    }

    /// Has the frame, which is at a call, go on from each state that an entry ends in.
    fn wait_for(&mut self, entry: u32, line: Line) {
        let mut caller = self.item(line, Next::Run);
        caller.pc += 1;
        let own = &mut self.entries[entry as usize];
        let earlier = std::mem::replace(&mut own.caller, self.callers.len() as u32);
        self.callers.push((caller, earlier));
        let mut next = own.answer;
        while let Some(&(answer, version, earlier)) = self.answers.get(next as usize) {
            self.hand_back(caller, answer, version);
            next = earlier;
        }
    }

    /// Ends the frame's entry in the machine's state.
    fn answer(&mut self, mut line: Line) {
        if line.entry == ROOT {
            let total = self.ending.total(&mut self.machine, line.spent.cost);
            if let Some(total) = total.filter(|&it| self.best.is_none_or(|best| it < best.0)) {
                self.best = Some((total, Some(line.link)));
            }
            return;
        }
        let key = fingerprint(
            self.machine.store.fingerprint,
            [line.entry.into(), u64::MAX],
        );
        let (unmet, later) = (&self.machine.store.unmet, self.goals_after(line.entry));
        if !(self.prospects.are_open(unmet, later, None) && self.improves(key, line.spent.cost)) {
            return;
        }
        self.assess(&mut line, false);
        let version = self.versions.commit(&mut self.machine.store);
        let own = &mut self.entries[line.entry as usize];
        let earlier = std::mem::replace(&mut own.answer, self.answers.len() as u32);
        self.answers.push((line, version, earlier));
        let mut next = own.caller;
        while let Some(&(caller, earlier)) = self.callers.get(next as usize) {
            self.hand_back(caller, line, version);
            next = earlier;
        }
    }

    fn hand_back(&mut self, mut caller: Item, answer: Line, version: Version) {
        let (line, tariff) = (&mut caller.line, self.errand.library.tariff);
        if tariff.add(line.spent.cost, answer.spent.cost).is_none() {
            return self
                .machine
                .set_aside(crate::lifted::Trouble::CostOverflow, |_| String::new());
        }
        line.spent = line.spent.plus(answer.spent, tariff);
        line.standing = line.standing.after(
            self.entries[answer.entry as usize].standing,
            answer.standing,
        );
        let (earlier, last) = (line.link, answer.link);
        line.link = self.links.len() as u32;
        self.links.push(Link::Task { earlier, last });
        self.push(Item { version, ..caller }, None);
    }

    /// Takes the steps that a planner finds for the frame's `achieve`, and puts off all other ways.
    async fn plan_gap(&mut self, start: Line) -> Result<(), NoPlan> {
        let strategy = match self.order {
            Order::Cheapest => Strategy::Optimal,
            _ => Strategy::Fast,
        };
        let (errand, before) = (self.errand, self.frame.clone());
        let plan = achieve::plan(
            errand,
            &mut self.machine,
            &before,
            strategy,
            &mut self.account,
        );
        let (mut line, mut least) = (start, 0);
        let version = match plan.await? {
            achieve::Found::Nothing { is_proved: true } => return Ok(()),
            achieve::Found::Nothing { .. } => self.versions.commit(&mut self.machine.store),
            achieve::Found::Steps(steps) => {
                let version = self.versions.commit(&mut self.machine.store);
                let mut steps = steps.iter();
                while !self.machine.is_achieved(errand.program, &mut self.frame)
                    && steps.next().is_some_and(|step| self.take(&mut line, step))
                {}
                if self.machine.is_achieved(errand.program, &mut self.frame) {
                    line.spent = self.spent();
                    // In a recovery, that plan had more to do than the cheapest.
                    least = if errand.is_recovering {
                        0
                    } else {
                        self.estimate(line).cost
                    };
                    self.queue(line, Next::Run);
                }
                version
            }
        };
        self.machine.work += 6 * self.versions.visit(version, &mut self.machine.store);
        self.frame = before;
        let item = self.item(start, Next::List);
        self.push(item, Some(least));
        Ok(())
    }

    /// Puts off a line that is on its way through an `achieve`, one step at a time.
    fn wander(&mut self, mut line: Line, least: u64) {
        line.spent = self.spent();
        if self.is_new(line) {
            let item = self.item(line, Next::List);
            self.push(item, Some(least));
        }
    }

    /// Whether no line of this entry has come to the frame's point before, as cheaply.
    fn is_new(&mut self, line: Line) -> bool {
        let point = self.frame.point(self.errand.program);
        let key = fingerprint(
            self.machine.store.fingerprint,
            point.chain([line.entry.into()]),
        );
        self.improves(key, self.frame.cost)
    }

    fn improves(&mut self, key: u128, cost: u64) -> bool {
        self.machine.work += 32;
        match self.seen.entry(key) {
            Vacant(vacant) => _ = vacant.insert(cost),
            Occupied(mut least) if self.order == Order::Cheapest && cost < *least.get() => {
                least.insert(cost);
            }
            Occupied(_) => return false,
        }
        true
    }

    /// How much of the problem's own list is left.
    fn unfinished(&self, line: Line) -> u32 {
        match self.frame.pc >= self.errand.program.root.first {
            true => self.machine.entries_left(self.errand.program, &self.frame),
            false => self.entries[line.entry as usize].unfinished,
        }
    }

    /// Brings a line's standing up to date. It is judged for novelty if it `has_looped`.
    fn assess(&mut self, line: &mut Line, has_looped: bool) {
        if self.novelty.is_wanted {
            let version = self.versions.commit(&mut self.machine.store);
            let (unfinished, store) = (self.unfinished(*line), &self.machine.store);
            let standing = &mut line.standing;
            self.novelty
                .measure(standing, unfinished, (&self.versions, version), store);
            if has_looped {
                let point = fingerprint(0, self.frame.point(self.errand.program));
                let changes = self.versions.between(standing.anchor, version);
                self.machine.work +=
                    self.novelty
                        .judge(standing, (line.entry, point), changes, store);
                standing.anchor = version;
            }
        }
    }

    /// A lower bound of the whole of any plan that the frame's line is part of.
    fn estimate(&self, line: Line) -> Bound {
        self.estimate_at(line, self.frame.pc, &self.frame.registers)
    }

    fn estimate_at(&self, line: Line, pc: Pc, registers: &[u32]) -> Bound {
        let (outside, tariff) = (
            self.entries[line.entry as usize].outside,
            self.errand.library.tariff,
        );
        let rest = self.machine.rest(self.errand.program, pc, registers);
        outside.plus(line.spent, tariff).plus(rest, tariff)
    }

    fn item(&mut self, mut line: Line, next: Next) -> Item {
        let registers = self.words.len() as u32;
        self.words
            .extend_from_slice(self.frame.scope(self.errand.program));
        line.spent = self.spent();
        Item {
            line,
            pc: self.frame.pc,
            registers,
            version: self.versions.commit(&mut self.machine.store),
            next,
        }
    }

    fn queue(&mut self, line: Line, next: Next) {
        let item = self.item(line, next);
        self.push(item, None);
    }

    fn queue_if_new(&mut self, line: Line, next: Next) {
        if self.is_new(line) {
            self.queue(line, next);
        }
    }

    /// Adds an item to the frontier. One that is put off comes with a lower bound of its cost.
    fn push(&mut self, item: Item, put_off: Option<u64>) {
        let whole = self.estimate_at(item.line, item.pc, &self.words[item.registers as usize..]);
        if whole.is_endless() || self.best.is_some_and(|best| best.0 <= whole.cost) {
            return;
        }
        let key = match self.order {
            // Where steps are free, the shortest lines go first, so that none waits for ever.
            Order::Cheapest => (whole.cost.max(put_off.unwrap_or(0)), whole.steps),
            Order::Wide => (item.line.standing.rank(), whole.steps),
            Order::Deep | Order::DepthFirst => (item.line.standing.rank(), 0),
        };
        let id = self.free_items.pop().unwrap_or(self.items.len() as u32);
        match self.items.get_mut(id as usize) {
            Some(free) => *free = item,
            None => self.items.push(item),
        }
        self.machine.work += 24;
        match put_off {
            Some(_) => self.frontier.put_off(key, id),
            None => self.frontier.push(key, id),
        }
    }

    fn choices_up_to(&self, last: u32) -> Route {
        let (mut backwards, mut open) = (Vec::new(), SmallVec::<[u32; 16]>::from_elem(last, 1));
        while let Some(link) = open.pop() {
            match self.links.get(link as usize) {
                Some(&Link::Choice { earlier, choice }) => {
                    backwards.push(choice as usize);
                    open.push(earlier);
                }
                Some(&Link::Task { earlier, last }) => open.extend([earlier, last]),
                None => {}
            }
        }
        let mut choices = Route::new();
        for &at in backwards.iter().rev() {
            choices.extend_from_slice(&self.words[at..][..2 + self.words[at + 1] as usize]);
        }
        choices
    }

    fn bytes(&self) -> usize {
        let lines =
            size_of_val(&*self.items) + size_of_val(&*self.callers) + size_of_val(&*self.answers);
        let words =
            size_of_val(&*self.links) + size_of_val(&*self.words) + size_of_val(&*self.goal_sets);
        let tables = (self.table.capacity() + self.seen.capacity()) * size_of::<(u128, u64)>();
        let parts = self.versions.bytes() + self.frontier.bytes() + self.novelty.bytes();
        lines + words + tables + parts + size_of_val(&*self.entries)
    }
}

fn fingerprint(state: u128, words: impl IntoIterator<Item = u64>) -> u128 {
    (words.into_iter()).fold(state, |hash, word| scramble(hash ^ u128::from(word)))
}
