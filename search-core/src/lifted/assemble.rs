//! Compiles methods to instructions.

use std::collections::BTreeSet;

use search_model::substitution::noting;
use smallvec::SmallVec;

use super::Library;
use super::bound::{Bound, Bounds};
use super::code::{
    Binding, Candidate, Code, Gap, Instruction, Loop, Op, Operand, Part, Pc, Source,
};
use super::compile::Compiler;
use super::formula::{Guard, Register, Test};
use super::join::Literal;
use crate::model::{
    Argument, CompoundTask, Condition, Domain, Extent, Method, Number, Slot, Subtask, Term,
    Variable,
};
use crate::task::Lists;

type Slots = BTreeSet<Slot>;

pub(super) fn tasks(library: &Library, binding: Binding) -> Code {
    let domain = &library.instance.domain;
    let bounds = Bounds::new(domain);
    let mut assembler = Assembler::new(library, binding, &bounds, 0);
    let entries = domain.tasks.iter().zip(0..).map(|(task, id)| {
        assembler.task(Some(id), &task.params, &task.methods, bounds.0[id as usize])
    });
    let entries = entries.collect();
    let code = assembler.finish();
    let is_recursive = CompoundTask::are_recursive(&domain.tasks);
    Code {
        entries,
        has_recursion: is_recursive.contains(&true),
        is_recursive,
        bounds,
        ..code
    }
}

pub(super) fn root(library: &Library, binding: Binding, tasks: &Code, root: &Method) -> Code {
    let first = tasks.instructions.len() as Pc;
    let mut assembler = Assembler::new(library, binding, &tasks.bounds, first);
    let bound = tasks.bounds.method(&library.instance.domain, root);
    assembler.task(None, &[], std::slice::from_ref(root), bound);
    let code = assembler.finish();
    let width = code.width.max(tasks.width);
    Code { width, ..code }
}

struct Assembler<'a> {
    library: &'a Library,
    domain: &'a Domain,
    binding: Binding,
    bounds: &'a Bounds,
    compiler: Compiler<'a>,
    code: Code,
    lists: SmallVec<[Register; 2]>,
    /// The first instruction of the outermost loop that is open.
    loop_start: Pc,
    /// The method's parameters that have not been chosen yet.
    unbound: Slots,
    /// Those that the current entry of its body, or a later one, reads.
    read_later: u64,
    /// Those that one entry of an `any_order` chooses, and that may be bound in any other.
    undecided: u64,
    /// How many `achieve`s the method has had so far.
    gaps: u32,
}

impl<'a> Assembler<'a> {
    fn new(library: &'a Library, binding: Binding, bounds: &'a Bounds, first: Pc) -> Self {
        Self {
            library,
            domain: &library.instance.domain,
            binding,
            bounds,
            compiler: library.compiler(),
            code: Code {
                first,
                ..Code::default()
            },
            lists: SmallVec::new(),
            loop_start: 0,
            unbound: Slots::new(),
            read_later: 0,
            undecided: 0,
            gaps: 0,
        }
    }

    fn finish(self) -> Code {
        let width = self.compiler.width;
        Code { width, ..self.code }
    }

    fn next_pc(&self) -> Pc {
        self.code.first + self.code.instructions.len() as Pc
    }

    fn at(&mut self, pc: Pc) -> &mut Instruction {
        &mut self.code.instructions[(pc - self.code.first) as usize]
    }

    fn emit(&mut self, op: Op, rest: Bound) -> Pc {
        let (pc, unbound) = (self.next_pc(), mask(&self.unbound));
        let depth = self.compiler.extents.len() as u32;
        // The variables of loops come after the parameters, and always count.
        let params = self.lists.first().copied().unwrap_or(depth);
        let params = 1_u64.checked_shl(params).map_or(u64::MAX, |bit| bit - 1);
        let from = if self.lists.is_empty() {
            pc
        } else {
            self.loop_start
        };
        self.code.instructions.push(Instruction {
            op,
            rest,
            lists: self.lists.clone(),
            depth,
            bound: params & !unbound & !self.undecided,
            idle: params & (unbound & !self.undecided | !self.read_later),
            later: from..pc,
        });
        pc
    }

    fn task(
        &mut self,
        id: Option<u32>,
        params: &[Variable],
        methods: &[Method],
        rest: Bound,
    ) -> Pc {
        self.read_later = u64::MAX;
        let outer = self.compiler.enter(params);
        let entry = self.emit(Op::Return, rest);
        self.compiler.leave(outer);
        let methods = methods.iter().map(|method| self.method(params, method));
        self.at(entry).op = Op::Methods(id, methods.collect());
        self.at(entry).later.end = self.next_pc();
        entry
    }

    fn method(&mut self, shared: &[Variable], method: &Method) -> Candidate {
        let (start, outer) = (self.next_pc(), self.compiler.enter(&method.params));
        let (instance, count) = (self.compiler.instance, method.params.len() as Slot);
        self.unbound = (shared.len() as Slot..count).collect();
        self.gaps = 0;
        let is_late = self.binding == Binding::Late;
        // A problem's own list may be very long, and has no choice to make early.
        let pulls_up = !self.unbound.is_empty() || is_late && self.code.first == 0;
        let needs = pulls_up.then(|| self.library.analysis().needs_along(instance, method));
        let reads: Vec<_> = method.body.iter().map(|it| slots_of(it, count)).collect();
        let mut read_from = vec![0; reads.len() + 1];
        for (at, slots) in reads.iter().enumerate().rev() {
            read_from[at] = read_from[at + 1] | mask(slots);
        }

        let guard = self.head(shared, method, needs.as_ref().map(|it| &it[0][..]), &reads);
        let rests = self.rests(&method.body, Bound::default());
        for (at, subtask) in method.body.iter().enumerate() {
            self.read_later = read_from[at];
            let wanted = self.shared_reads(subtask, &reads[at]);
            if let Some(needs) = needs.as_ref().filter(|_| is_late) {
                let own = self
                    .library
                    .analysis()
                    .needs(instance, &method.params, subtask);
                // What was tested earlier, or is about to be, is not tested here as well.
                let is_due = |need: &&Literal| {
                    self.is_open(need)
                        || at > 0 && !needs[at - 1].contains(need) && !own.contains(need)
                };
                let due = needs[at].iter().filter(is_due).cloned().collect();
                self.choose((due, &[]), &wanted, rests[at]);
            }
            self.subtask(subtask, &method.params, rests[at + 1]);
        }
        self.read_later = 0;
        let end = self.emit(Op::Return, Bound::default()) + 1;
        self.compiler.leave(outer);
        for pc in start..end {
            let mut next = pc + 1;
            while next < end
                && let Op::Jump(to) = self.at(next).op
                && to > next
            {
                next = to;
            }
            let instruction = self.at(pc);
            instruction.later.end = end;
            if let Op::Call { is_last, .. } = &mut instruction.op {
                *is_last = next + 1 == end;
            }
        }
        Candidate {
            guard,
            start,
            params: count,
        }
    }

    /// Emits the test of a method's precondition and the payment of its cost. Gives the part of the
    /// test that comes before any choice.
    fn head(
        &mut self,
        shared: &[Variable],
        method: &Method,
        needs: Option<&[Literal]>,
        reads: &[Slots],
    ) -> Guard {
        let (mut literals, tests) = self.compiler.requirement(&method.pre);
        for need in needs.unwrap_or_default() {
            if !literals.contains(need) {
                literals.push(need.clone());
            }
        }
        let mut wanted = Slots::new();
        noting(&mut wanted).condition(&mut method.pre.clone());
        noting(&mut wanted).number(&mut method.cost.clone());
        let read: Slots = reads.iter().flatten().copied().collect();
        wanted.extend(self.unbound.iter().filter(|&&slot| {
            self.binding == Binding::Early || slot >= u64::BITS || !read.contains(&slot)
        }));
        if let (Some(first), Some(reads)) = (method.body.first(), reads.first()) {
            wanted.extend(self.shared_reads(first, reads));
        }
        let narrowed = shared.iter().zip(&method.params).zip(0..);
        let narrowed = narrowed.filter(|((task, own), _)| task.extent != own.extent);
        let mut first: Vec<_> =
            (narrowed.map(|((_, own), at)| Test::Admits(at, own.extent))).collect();
        let (open, closed): (Vec<_>, Vec<_>) =
            literals.into_iter().partition(|it| self.is_open(it));

        self.read_later = u64::MAX;
        let rest = self.bounds.method(self.domain, method);
        if wanted.is_disjoint(&self.unbound) {
            first.extend(tests);
        } else {
            self.choose((open, &tests), &wanted, rest);
            self.require(&[], tests, rest);
        }
        if method.cost.literal() != Some(0) {
            let cost = self.compiler.expr(&method.cost);
            self.emit(Op::Pay(cost), rest);
        }
        self.compiler.guard_of(&closed, first)
    }

    fn is_open(&self, literal: &Literal) -> bool {
        literal.registers().any(|at| self.unbound.contains(&at))
    }

    /// Those of a subtask's `reads` that must be bound before it. One that a single entry of an
    /// `any_order` reads can wait for that entry.
    fn shared_reads(&self, subtask: &Subtask, reads: &Slots) -> Slots {
        let (Subtask::AnyOrder(entries, _), Some(&last)) = (subtask, reads.last()) else {
            return reads.clone();
        };
        let (mut seen, mut shared) = (Slots::new(), Slots::new());
        for entry in entries {
            for slot in slots_of(entry, last + 1) {
                if !seen.insert(slot) || !matches!(entry, Subtask::Task(..) | Subtask::Operator(..))
                {
                    shared.insert(slot);
                }
            }
        }
        shared
    }

    fn require(&mut self, literals: &[Literal], tests: Vec<Test>, rest: Bound) {
        let guard = self.compiler.guard_of(literals, tests);
        if !guard.is_trivial() {
            self.emit(Op::Require(guard), rest);
        }
    }

    /// Emits the choice of the `wanted` parameters that are unbound, as `literals` allow it.
    /// Parameters that no literal links are chosen one after the other, not as a product.
    fn choose(
        &mut self,
        (mut literals, tests): (Vec<Literal>, &[Test]),
        wanted: &Slots,
        rest: Bound,
    ) {
        let closed: Vec<_> = literals.extract_if(.., |it| !self.is_open(it)).collect();
        self.require(&closed, Vec::new(), rest);
        while let Some(&first) = wanted.intersection(&self.unbound).next() {
            let (mut group, mut linked) = (Slots::from([first]), Vec::new());
            loop {
                let size = group.len();
                let is_linked = |it: &mut Literal| it.registers().any(|at| group.contains(&at));
                linked.extend(literals.extract_if(.., is_linked));
                let registers = linked.iter().flat_map(Literal::registers);
                group.extend(registers.filter(|at| self.unbound.contains(at)));
                if self.binding == Binding::Early {
                    // Dictionary order lets no parameter wait for a later one.
                    let last = *group.last().expect("it has the first");
                    group.extend(self.unbound.range(..last));
                }
                if group.len() == size {
                    break;
                }
            }
            let chosen: Vec<_> = group.intersection(wanted).copied().collect();
            let query = (self.compiler).query((linked, tests), &chosen, &Vec::from_iter(group));
            self.emit(Op::Choose(query), rest);
            self.unbound.retain(|slot| !chosen.contains(slot));
        }
    }

    /// The least that is left before each entry, and last after them all.
    fn rests(&self, body: &[Subtask], after: Bound) -> Vec<Bound> {
        let mut rests = vec![after; body.len() + 1];
        for (at, subtask) in body.iter().enumerate().rev() {
            rests[at] =
                (self.bounds.one(self.domain, subtask)).plus(rests[at + 1], self.library.tariff);
        }
        rests
    }

    fn body(&mut self, body: &[Subtask], params: &[Variable], after: Bound) {
        for (subtask, &after) in body.iter().zip(&self.rests(body, after)[1..]) {
            self.subtask(subtask, params, after);
        }
    }

    fn subtask(&mut self, subtask: &Subtask, params: &[Variable], after: Bound) {
        let domain = self.domain;
        let rest = (self.bounds.one(domain, subtask)).plus(after, self.library.tariff);
        match subtask {
            &Subtask::Operator(operator, ref args) => {
                let args = self.operands(args, &domain.operators[operator as usize].params);
                self.emit(Op::Step(operator, args), rest);
            }
            &Subtask::Task(task, ref args) => {
                let args = self.operands(args, &domain.tasks[task as usize].params);
                let is_last = false;
                self.emit(
                    Op::Call {
                        task,
                        args,
                        is_last,
                    },
                    rest,
                );
            }
            Subtask::Achieve(condition) => {
                let Compiler { scope, extents, .. } = &self.compiler;
                let gap = Gap {
                    scope: scope.iter().map(|&at| (at, extents[at as usize])).collect(),
                    guard: self.compiler.guard(condition),
                    condition: condition.clone(),
                };
                self.emit(
                    Op::BeginAchieve(self.gaps, self.compiler.scope[..].into()),
                    rest,
                );
                self.gaps += 1;
                self.emit(Op::Achieve(gap.into()), rest);
            }
            Subtask::InOrder(body) => self.body(body, params, after),
            Subtask::If(condition, then, otherwise) => {
                let branch = self.emit(Op::Return, rest);
                self.body(then, params, after);
                let jump = self.emit(Op::Return, after);
                self.body(otherwise, params, after);
                self.at(branch).op = Op::Branch(self.compiler.guard(condition), jump + 1);
                self.at(jump).op = Op::Jump(self.next_pc());
            }
            Subtask::For(..) => {
                self.turns(std::slice::from_ref(subtask), None, params, [rest, after])
            }
            Subtask::AnyOrder(entries, before) => {
                self.turns(entries, Some(before), params, [rest, after])
            }
        }
    }

    /// Emits a loop over some entries, in any order that keeps to `before`, or else in turn.
    fn turns(
        &mut self,
        entries: &[Subtask],
        before: Option<&[(u32, u32)]>,
        params: &[Variable],
        [rest, after]: [Bound; 2],
    ) {
        let (instance, count) = (self.compiler.instance, params.len() as Slot);
        let gather = self.emit(Op::Gather, rest);
        if self.lists.is_empty() {
            self.loop_start = gather;
        }
        let (outer, undecided) = (self.compiler.enter(&[]), self.undecided);
        let list = self.compiler.reserve(CompoundTask::INTEGERS);
        self.lists.push(list);
        for entry in entries.iter().filter(|_| !self.unbound.is_empty()) {
            self.undecided |= mask(&slots_of(entry, count)) & mask(&self.unbound);
        }
        let turn = self.emit(Op::Return, after);
        let parts = entries.iter().map(|entry| {
            let start = self.next_pc();
            let (variables, filter, body) = match entry {
                Subtask::For(variables, filter, body) => (&variables[..], Some(filter), &body[..]),
                _ => (&[][..], None, std::slice::from_ref(entry)),
            };
            let rounds = filter.map(|it| self.compiler.select(variables, (it, true), |_| ()).0);
            let bound = self.bounds.all(self.domain, body);
            if self.undecided != undecided {
                let needs = self.library.analysis().needs(instance, params, entry);
                let rest = bound.plus(after, self.library.tariff);
                self.choose((needs, &[]), &slots_of(entry, count), rest);
            }
            let outer = self.compiler.enter(variables);
            self.body(body, params, after);
            self.compiler.leave(outer);
            self.emit(Op::Jump(turn), after);
            Part {
                rounds,
                start,
                bound,
            }
        });
        let parts = parts.collect();
        let is_compound = |entry: &Subtask| !matches!(entry, Subtask::Operator(..));
        let pairs = |before: &[(u32, u32)]| {
            Lists::grouped(
                entries.len(),
                before.iter().map(|&(first, then)| (then, first)),
            )
        };
        self.at(turn).op = Op::Turn(Box::new(Loop {
            list,
            parts,
            before: before.map(pairs),
            may_interleave: self.domain.follows_pddl() && entries.iter().any(is_compound),
            exit: self.next_pc(),
        }));
        self.lists.pop();
        self.compiler.leave(outer);
        self.undecided = undecided;
    }

    fn operands(&mut self, args: &[Argument], params: &[Variable]) -> Box<[Operand]> {
        let operand = |(arg, param): (&Argument, &Variable)| {
            let mut source = self.source(arg);
            if let Source::Number(_) = source
                && let Argument::Number(Number::Variable { slot, .. }) = arg
                && let register = self.compiler.register(*slot)
                && self.compiler.extents[register as usize] == param.extent
            {
                source = Source::Term(Term::Variable(register));
            }
            let is_sure = match source {
                Source::Term(Term::Variable(at)) => {
                    self.compiler.extents[at as usize] == param.extent
                }
                Source::Term(Term::Object(it)) => self.compiler.instance.admits(param.extent, it),
                _ => false,
            };
            let extent: Option<Extent> = (!is_sure).then_some(param.extent);
            Operand { source, extent }
        };
        args.iter().zip(params).map(operand).collect()
    }

    fn source(&mut self, arg: &Argument) -> Source {
        match arg {
            Argument::Term(term) => Source::Term(self.compiler.term(*term)),
            Argument::Read(symbol, args) => {
                Source::Read(*symbol, args.iter().map(|arg| self.source(arg)).collect())
            }
            Argument::Number(number) => Source::Number(self.compiler.expr(number).into()),
        }
    }
}

fn mask(slots: &Slots) -> u64 {
    slots
        .range(..u64::BITS)
        .fold(0, |mask, slot| mask | 1 << slot)
}

/// Which of the first `count` variables a subtask reads.
fn slots_of(subtask: &Subtask, count: Slot) -> Slots {
    fn note(arg: &Argument, slots: &mut Slots) {
        match arg {
            Argument::Term(Term::Variable(slot)) => _ = slots.insert(*slot),
            Argument::Term(Term::Object(_)) => {}
            Argument::Read(_, args) => args.iter().for_each(|arg| note(arg, slots)),
            Argument::Number(number) => noting(slots).number(&mut number.clone()),
        }
    }
    let mut slots = Slots::new();
    if count > 0 {
        subtask.walk(&mut |inner| match inner {
            Subtask::Operator(_, args) | Subtask::Task(_, args) => {
                args.iter().for_each(|arg| note(arg, &mut slots));
            }
            Subtask::Achieve(condition)
            | Subtask::If(condition, ..)
            | Subtask::For(_, condition, _) => {
                noting(&mut slots).condition(&mut Condition::clone(condition));
            }
            Subtask::InOrder(_) | Subtask::AnyOrder(..) => {}
        });
    }
    slots.retain(|&slot| slot < count);
    slots
}
