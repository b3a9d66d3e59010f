//! Validates a decomposition as HDDL has it.
//!
//! Its tasks may interleave, and it gives neither the methods' own parameters nor which child
//! stands for which subtask. A method's precondition must hold in some state after all that is
//! ordered before its task, and no later than its first step.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::world::World;
use super::{CheckError, Fault, Interpreter};
use crate::substitution::Substitution;
use crate::{Args, Argument, Condition, Method, Slot, Step, Subtask, Term};

/// The most pairings of a child with a subtask that are tried for one method, beyond a few for each.
const MOST_PAIRINGS: usize = 1 << 24;
/// With no more subtasks than this, every way to pair them is kept for the precondition to choose from.
const MOST_PERMUTED: usize = 6;
const UNBOUND: u32 = u32::MAX;

/// A task or a step of a plan.
pub(crate) struct Node {
    pub kind: Kind,
    /// Positions among the nodes.
    pub children: Args,
}

pub(crate) enum Kind {
    Root,
    /// Its position in the plan.
    Step(usize),
    Task {
        task: u32,
        method: u32,
        args: Args,
    },
}

/// A method with its subtasks as a graph.
struct Network<'m> {
    method: &'m Method,
    calls: Vec<&'m Subtask>,
    /// For each call, those that come directly before it, and directly after.
    before: Vec<Vec<u32>>,
    after: Vec<Vec<u32>>,
    /// The parameters that the task and the calls bind.
    bound: Vec<Slot>,
    /// The precondition, over those alone.
    pre: Condition,
}

impl<'m> Network<'m> {
    /// There is none if the method has what HDDL lacks.
    fn of(method: &'m Method, shared: usize) -> Option<Self> {
        let (mut calls, mut before) = (Vec::new(), Vec::<Vec<u32>>::new());
        let mut group = 0..0;
        for subtask in &method.body {
            let (entries, pairs) = match subtask {
                Subtask::AnyOrder(entries, _) if entries.is_empty() => continue,
                Subtask::AnyOrder(entries, pairs) => (&entries[..], &pairs[..]),
                _ => (std::slice::from_ref(subtask), &[][..]),
            };
            calls.extend(entries);
            before.resize(calls.len(), group.clone().collect());
            group = group.end..calls.len() as u32;
            for &(first, then) in pairs {
                before[(group.start + then) as usize].push(group.start + first);
            }
        }
        let mut after = vec![Vec::new(); calls.len()];
        let mut is_bound: Vec<_> = (0..method.params.len()).map(|at| at < shared).collect();
        for (call, at) in calls.iter().zip(0..) {
            (before[at as usize].iter()).for_each(|&first| after[first as usize].push(at));
            let (Subtask::Operator(_, args) | Subtask::Task(_, args)) = call else {
                return None;
            };
            for arg in args {
                match *arg {
                    Argument::Term(Term::Variable(slot)) => is_bound[slot as usize] = true,
                    Argument::Term(Term::Object(_)) => {}
                    _ => return None,
                }
            }
        }
        let slots = 0..method.params.len() as Slot;
        let (bound, free): (Vec<_>, Vec<_>) = slots.partition(|&slot| is_bound[slot as usize]);
        let moved = |slot| {
            bound
                .iter()
                .chain(&free)
                .position(|&it| it == slot)
                .map_or(slot, |at| at as Slot)
        };
        let mut pre = method.pre.clone();
        Substitution::new(0, |slot| Term::Variable(moved(slot))).condition(&mut pre);
        if !free.is_empty() {
            let free = free
                .iter()
                .map(|&slot| method.params[slot as usize].clone());
            pre = Condition::Any(free.collect(), pre.into());
        }
        Some(Self {
            method,
            calls,
            before,
            after,
            bound,
            pre,
        })
    }
}

/// The child for each call, and the bindings that this gives.
struct Pairing {
    children: Args,
    bindings: Args,
}

/// How far a node has come.
#[derive(Clone, Default)]
struct Status {
    parent: u32,
    /// Which of its parent's calls it is.
    call: u32,
    /// The calls before it that have not ended, and its own children that have not.
    waits: u32,
    unfinished: u32,
    is_ready: bool,
    has_begun: bool,
    /// The positions of its first step and of the one after its last. It is empty if it has none.
    span: Range<usize>,
}

struct Judge<'j, 'm> {
    interpreter: &'j Interpreter<'m>,
    steps: &'j [Step],
    nodes: Vec<Node>,
    statuses: Vec<Status>,
    networks: &'j FxHashMap<Option<(u32, u32)>, Network<'m>>,
}

fn departs(reason: String) -> CheckError {
    CheckError::Undecomposed { reason }
}

impl<'m> Interpreter<'m> {
    /// Checks a tree whose root is the last node, and in which no node has two parents. It does
    /// not check the goal or the constraints.
    pub(crate) fn follow_tree(
        &self,
        tasks: &'m Method,
        nodes: Vec<Node>,
        steps: &[Step],
    ) -> Result<(), CheckError> {
        let mut networks = FxHashMap::default();
        for node in &nodes {
            let key = node.kind.method();
            if !matches!(node.kind, Kind::Step(_)) && !networks.contains_key(&key) {
                let (method, shared) = key.map_or((tasks, 0), |(task, method)| {
                    let task = &self.instance.domain.tasks[task as usize];
                    (&task.methods[method as usize], task.params.len())
                });
                let beyond = || departs(format!("`{}` has what HDDL cannot express", method.name));
                networks.insert(key, Network::of(method, shared).ok_or_else(beyond)?);
            }
        }
        let mut judge = Judge {
            interpreter: self,
            steps,
            statuses: vec![Status::default(); nodes.len()],
            nodes,
            networks: &networks,
        };
        judge.measure()?;
        judge.sweep()
    }
}

impl Kind {
    fn method(&self) -> Option<(u32, u32)> {
        match *self {
            Self::Task { task, method, .. } => Some((task, method)),
            _ => None,
        }
    }
}

impl<'j, 'm> Judge<'j, 'm> {
    fn name(&self, node: u32) -> String {
        let instance = self.interpreter.instance;
        match &self.nodes[node as usize].kind {
            Kind::Root => "the problem's task network".to_owned(),
            Kind::Step(at) => format!(
                "step {} (`{}`)",
                at + 1,
                instance.step_name(&self.steps[*at])
            ),
            Kind::Task { task, method, args } => {
                let task = &instance.domain.tasks[*task as usize];
                let name = instance.bound_name(&task.name, &task.params, args);
                format!(
                    "the method `{}` of `{name}`",
                    task.methods[*method as usize].name
                )
            }
        }
    }

    fn network(&self, node: u32) -> &'j Network<'m> {
        &self.networks[&self.nodes[node as usize].kind.method()]
    }

    /// Finds each node's parent and span.
    fn measure(&mut self) -> Result<(), CheckError> {
        let (mut order, mut next) = (vec![self.nodes.len() as u32 - 1], 0);
        while let Some(&node) = order.get(next) {
            for &child in &self.nodes[node as usize].children {
                self.statuses[child as usize].parent = node;
                order.push(child);
            }
            next += 1;
        }
        if order.len() < self.nodes.len() {
            order.sort_unstable();
            let stray = (0..)
                .find(|at| order.get(*at as usize) != Some(at))
                .unwrap_or(0);
            return Err(departs(format!(
                "{} lies under no root task",
                self.name(stray)
            )));
        }
        for &node in order.iter().rev() {
            let Node { kind, children } = &self.nodes[node as usize];
            let spans = children
                .iter()
                .map(|&child| self.statuses[child as usize].span.clone());
            let whole = (spans.filter(|span| !span.is_empty()))
                .reduce(|a, b| a.start.min(b.start)..a.end.max(b.end));
            self.statuses[node as usize].span = match *kind {
                Kind::Step(at) => at..at + 1,
                _ => whole.unwrap_or_default(),
            };
        }
        Ok(())
    }

    /// Takes the steps, and begins each task in the first state that allows it.
    fn sweep(&mut self) -> Result<(), CheckError> {
        let start = self.interpreter.start();
        let mut world = self.interpreter.world(&start);
        let mut node_of = vec![0; self.steps.len()];
        for (node, id) in self.nodes.iter().zip(0..) {
            if let Kind::Step(at) = node.kind {
                node_of[at] = id;
            }
        }
        let root = self.nodes.len() as u32 - 1;
        let (mut ready, mut waiting) = (vec![root], Vec::new());
        for index in 0..=self.steps.len() {
            ready.append(&mut waiting);
            while let Some(node) = ready.pop() {
                self.statuses[node as usize].is_ready = true;
                let is_step = matches!(self.nodes[node as usize].kind, Kind::Step(_));
                if !is_step && !self.begin(node, &mut world, &mut ready)? {
                    waiting.push(node);
                }
            }
            let blocked = match node_of.get(index) {
                Some(&node) => (!self.statuses[node as usize].is_ready).then_some(node),
                None => waiting.first().copied(),
            };
            if let Some(node) = blocked {
                return Err(self.blame(node, &waiting, &mut world));
            }
            if let Some(step) = self.steps.get(index) {
                let taken = self.interpreter.take(&mut world, step);
                taken.map_err(|error| CheckError::Step { index, error })?;
                self.end(node_of[index], &mut ready);
            }
        }
        Ok(())
    }

    /// Why a node cannot begin when it must.
    fn blame(&self, mut node: u32, waiting: &[u32], world: &mut World<'_>) -> CheckError {
        let root = self.nodes.len() as u32 - 1;
        while node != root && !self.statuses[self.statuses[node as usize].parent as usize].has_begun
        {
            node = self.statuses[node as usize].parent;
        }
        let is_idle = |&&it: &&u32| self.statuses[it as usize].span.is_empty();
        let unmet = waiting
            .iter()
            .find(|&&it| it == node)
            .or(waiting.iter().find(is_idle));
        let Some(&node) = unmet else {
            return departs(format!(
                "{} begins before a subtask that it must follow has ended",
                self.name(node)
            ));
        };
        let network = self.network(node);
        let scope: Vec<_> = (network.bound.iter())
            .map(|&slot| network.method.params[slot as usize].clone())
            .collect();
        let pairing = self
            .pairings(node)
            .ok()
            .and_then(|all| all.into_iter().next());
        let condition =
            pairing.and_then(|it| world.unmet(&network.pre, &scope, &it.bindings).ok()?);
        departs(format!(
            "{} needs `{}`",
            self.name(node),
            condition.unwrap_or_default()
        ))
    }

    /// Begins a node if its precondition holds.
    fn begin(
        &mut self,
        node: u32,
        world: &mut World<'_>,
        ready: &mut Vec<u32>,
    ) -> Result<bool, CheckError> {
        let network = self.network(node);
        for Pairing { children, bindings } in self.pairings(node)? {
            world.tried = 0;
            if !world.holds(&network.pre, &mut bindings.into_vec())? {
                continue;
            }
            for (&child, call) in children.iter().zip(0..) {
                let status = &mut self.statuses[child as usize];
                (status.call, status.waits) = (call, network.before[call as usize].len() as u32);
                ready.extend((status.waits == 0).then_some(child));
            }
            let status = &mut self.statuses[node as usize];
            (status.has_begun, status.unfinished) = (true, children.len() as u32);
            if children.is_empty() {
                self.end(node, ready);
            }
            self.nodes[node as usize].children = children;
            return Ok(true);
        }
        Ok(false)
    }

    fn end(&mut self, mut node: u32, ready: &mut Vec<u32>) {
        while node as usize != self.nodes.len() - 1 {
            let Status { parent, call, .. } = self.statuses[node as usize];
            for &later in &self.network(parent).after[call as usize] {
                let sibling = self.nodes[parent as usize].children[later as usize];
                let waits = &mut self.statuses[sibling as usize].waits;
                *waits -= 1;
                ready.extend((*waits == 0).then_some(sibling));
            }
            self.statuses[parent as usize].unfinished -= 1;
            if self.statuses[parent as usize].unfinished > 0 {
                return;
            }
            node = parent;
        }
    }

    /// The ways in which a node's children can stand for its method's subtasks, in their order.
    fn pairings(&self, node: u32) -> Result<Vec<Pairing>, CheckError> {
        let (network, Node { kind, children }) = (self.network(node), &self.nodes[node as usize]);
        let (count, params) = (network.calls.len(), &network.method.params);
        if children.len() != count {
            let (name, subtasks) = (self.name(node), crate::plural::counted(count, "subtask"));
            return Err(departs(format!(
                "{name} has {subtasks}, not {}",
                children.len()
            )));
        }
        let mut bindings = Args::from_elem(UNBOUND, params.len());
        if let Kind::Task { args, .. } = kind {
            let mut bound = params.iter().zip(args);
            if !bound.all(|(it, &arg)| self.interpreter.instance.admits(it.extent, arg)) {
                return Err(departs(format!(
                    "{} is not for arguments of those types",
                    self.name(node)
                )));
            }
            bindings[..args.len()].copy_from_slice(args);
        }
        // A child with no steps stays behind the one that is listed before it.
        let mut free: Vec<(usize, u32)> = Vec::with_capacity(count);
        for &child in children {
            let span = &self.statuses[child as usize].span;
            let start = if span.is_empty() {
                free.last().map_or(0, |it| it.0)
            } else {
                span.start
            };
            free.push((start, child));
        }
        free.sort_by_key(|it| it.0);
        free.reverse();

        // For each call so far: its child, where that was among the free ones, when it has ended
        // with all before it, and the bindings before it.
        let mut paired: Vec<((usize, u32), usize, usize, Args)> = Vec::with_capacity(count);
        let (mut found, mut untried) = (Vec::new(), free.len());
        for _ in 0..MOST_PAIRINGS + 4 * count {
            if paired.len() == count {
                found.push(Pairing {
                    children: paired.iter().map(|it| it.0.1).collect(),
                    bindings: network
                        .bound
                        .iter()
                        .map(|&slot| bindings[slot as usize])
                        .collect(),
                });
                if count > MOST_PERMUTED {
                    return Ok(found);
                }
            }
            let Some(at) = untried.checked_sub(1) else {
                let Some((child, at, _, before)) = paired.pop() else {
                    let wrong = || {
                        departs(format!(
                            "the children of {} are not its subtasks, in their order",
                            self.name(node)
                        ))
                    };
                    return (!found.is_empty()).then_some(found).ok_or_else(wrong);
                };
                free.insert(at, child);
                (untried, bindings) = (at, before);
                continue;
            };
            untried = at;
            let span = &self.statuses[free[at].1 as usize].span;
            let earlier = network.before[paired.len()]
                .iter()
                .map(|&call| paired[call as usize].2);
            let (earliest, mut extended) = (earlier.max().unwrap_or(0), bindings.clone());
            if (span.is_empty() || span.start >= earliest)
                && self.unifies(network, paired.len(), free[at].1, &mut extended)
            {
                let before = std::mem::replace(&mut bindings, extended);
                paired.push((free.remove(at), at, earliest.max(span.end), before));
                untried = free.len();
            }
        }
        let (variable, limit) = (network.method.name.clone(), MOST_PAIRINGS as u64);
        Err(Fault::TooLarge { variable, limit }.into())
    }

    fn unifies(
        &self,
        network: &Network<'_>,
        call: usize,
        child: u32,
        bindings: &mut [u32],
    ) -> bool {
        let (args, given) = match (network.calls[call], &self.nodes[child as usize].kind) {
            (Subtask::Operator(operator, args), &Kind::Step(at))
                if self.steps[at].operator == *operator =>
            {
                (args, &self.steps[at].args)
            }
            (
                Subtask::Task(wanted, args),
                Kind::Task {
                    task, args: given, ..
                },
            ) if task == wanted => (args, given),
            _ => return false,
        };
        args.iter().zip(given).all(|(arg, &given)| match *arg {
            Argument::Term(Term::Variable(slot)) => {
                let before = std::mem::replace(&mut bindings[slot as usize], given);
                let extent = network.method.params[slot as usize].extent;
                before == given
                    || before == UNBOUND && self.interpreter.instance.admits(extent, given)
            }
            ref constant => *constant == Argument::Term(Term::Object(given)),
        })
    }
}
