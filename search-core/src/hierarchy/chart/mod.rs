//! Progression search that remembers where each task leads from each state.
//!
//! This is a chart parser (Earley, 1970) whose positions are states. A call has one entry for each
//! state that it is made in, with the callers that wait for it and the states that it has ended in.
//! So left recursion is finite, and no task is worked out twice. A call that is the last thing in its
//! method stays in its caller's entry, which keeps loops linear. By cost, this is the A* parsing of
//! Klein and Manning (2003).

mod calls;
mod gaps;
mod lines;

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::frontier::{Frontier, Key, Order};
use super::novelty::{Novelty, Standing};
use super::prospects::Prospects;
use super::versions::{Version, Versions};
use super::{Account, Ending, Errand, verdict};
use crate::job::Route;
use crate::lifted::{Bound, Frame, Machine, Op, Options, Pc, Stop, scramble};
use crate::pace::QUANTUM;
use crate::search::{Limit, NoPlan};
use crate::support::lock;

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
    /// The cost of the last plan that the run has been told of, if it is told of each better one.
    announced: Option<u64>,
    /// No plan has been left out, as far as the search has come.
    pub is_complete: bool,
    /// Some choice has had more than one option.
    pub has_chosen: bool,
    pub has_met_fatal: bool,
    /// Is told how much work has been done, for as long as there has been nothing to choose.
    pub forced_work: Option<Arc<AtomicU64>>,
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
            announced: None,
            is_complete: true,
            has_chosen: false,
            has_met_fatal: false,
            forced_work: None,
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

    /// Looks only for plans that are cheaper than this, and tells the run of them as it goes.
    pub fn look_below(&mut self, cost: Option<u64>) {
        self.best = cost.map(|cost| (cost, None));
        self.announced = cost;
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
                if let (Some(forced), false) = (&self.forced_work, self.has_chosen) {
                    forced.store(self.account.pace.spent(), Ordering::Relaxed);
                }
                if let Some((cost, Some(link))) = self.best
                    && self.announced.is_some_and(|last| cost < last)
                {
                    self.announced = Some(cost);
                    lock(&self.account.control.report).improvement = Some(self.choices_up_to(link));
                }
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
        let option = match self.order.reverses(item.pc) {
            true => options.split_off_last().pop(&self.words),
            false => options.pop(&self.words),
        };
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
                Stop::Return => {
                    self.answer(line);
                    return Ok(());
                }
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
                            self.queue_if_new(line, Next::Plan);
                            return Ok(());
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
        let tables = table_bytes(&self.table) + table_bytes(&self.seen);
        let parts = self.versions.bytes() + self.frontier.bytes() + self.novelty.bytes();
        lines + words + tables + parts + size_of_val(&*self.entries)
    }
}

/// The memory of a table, with that of the next larger one if it is about to need that.
fn table_bytes<Value>(table: &FxHashMap<u128, Value>) -> usize {
    let own = table.capacity() / 7 * 8 * (size_of::<(u128, Value)>() + 1);
    let is_nearly_full = table.len() > table.capacity() / 16 * 15;
    if is_nearly_full { 3 * own } else { own }
}

fn fingerprint(state: u128, words: impl IntoIterator<Item = u64>) -> u128 {
    (words.into_iter()).fold(state, |hash, word| scramble(hash ^ u128::from(word)))
}
