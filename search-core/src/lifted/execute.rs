//! Carries out instructions, up to the next choice.

use smallvec::SmallVec;

use super::bound::Bound;
use super::code::{Candidate, Loop, Op, Operand, Pc, Program, Source};
use super::evaluate::{Machine, Trouble};
use super::formula::object;
use super::store::TALLY;
use crate::model::{Args, CompoundTask, Extent, Mark, Step};

/// A method that is being carried out.
#[derive(Clone, Debug)]
pub(crate) struct Frame {
    pub pc: Pc,
    pub registers: SmallVec<[u32; 16]>,
    /// What has been paid, since whenever its owner last cleared it.
    pub cost: u64,
    /// Likewise the number of steps.
    pub steps: u64,
}

impl Frame {
    /// The start of a problem's own tasks.
    #[inline]
    pub fn root(program: Program<'_>) -> Self {
        Self {
            pc: program.root.first,
            registers: SmallVec::from_elem(0, program.root.width),
            cost: 0,
            steps: 0,
        }
    }

    /// Goes to an instruction, with these registers first.
    #[inline]
    pub fn load(&mut self, pc: Pc, registers: &[u32]) {
        self.pc = pc;
        (self.registers.iter_mut().zip(registers)).for_each(|(to, &from)| *to = from);
    }

    /// All that its future depends on, apart from the state and its callers.
    #[inline]
    pub fn point(&self, program: Program<'_>) -> impl Iterator<Item = u64> {
        let idle = program.at(self.pc).idle;
        let is_live = move |at: u32| idle.checked_shr(at).is_none_or(|bits| bits & 1 == 0);
        let live = self
            .scope(program)
            .iter()
            .zip(0..)
            .filter(move |it| is_live(it.1));
        (live.map(|(&binding, _)| binding).chain([self.pc])).map(u64::from)
    }

    /// The registers that are in scope.
    #[inline]
    pub fn scope(&self, program: Program<'_>) -> &[u32] {
        &self.registers[..program.at(self.pc).depth as usize]
    }
}

/// Why a machine has stopped.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Stop {
    /// It has taken a step.
    Stepped,
    /// The instruction has [`Options`].
    Choice,
    /// The instruction calls a task, with the machine's `arguments`.
    Call {
        task: u32,
        is_last: bool,
    },
    Return,
    Failed,
}

/// What is left to try at a choice: some numbers, or else some rows of a buffer.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Options {
    next: u32,
    end: u32,
    /// The length of a row, or 0 for numbers.
    width: u32,
}

impl Options {
    #[inline]
    fn numbers(next: usize, end: usize) -> Self {
        let (next, end, width) = (next as u32, end as u32, 0);
        Self { next, end, width }
    }

    #[inline]
    pub fn is_empty(self) -> bool {
        self.next >= self.end
    }

    #[inline]
    pub fn is_single(self) -> bool {
        self.next + self.width.max(1) == self.end
    }

    /// Takes the first option, if they are numbers.
    #[inline]
    pub fn pop_number(&mut self) -> Option<u32> {
        (!self.is_empty()).then(|| (self.next, self.next += 1).0)
    }

    /// Takes the last option out, if there is one.
    pub fn split_off_last(&mut self) -> Self {
        let end = self.end;
        self.end = end.saturating_sub(self.width.max(1)).max(self.next);
        Self {
            next: self.end,
            end,
            ..*self
        }
    }

    /// Takes the first option.
    #[inline]
    pub fn pop(&mut self, rows: &[u32]) -> Option<SmallVec<[u32; 8]>> {
        let at = (!self.is_empty()).then_some(self.next)?;
        self.next += self.width.max(1);
        Some(match self.width {
            0 => SmallVec::from_buf_and_len([at; 8], 1),
            _ => SmallVec::from_slice(&rows[at as usize..self.next as usize]),
        })
    }
}

impl<'a> Machine<'a> {
    /// With a `script`, only its steps may be taken, and the machine's tally counts them.
    #[inline]
    pub fn run(
        &mut self,
        program: Program<'a>,
        frame: &mut Frame,
        script: Option<&[Step]>,
    ) -> Stop {
        self.try_run(program, frame, script)
            .unwrap_or_else(|trouble| self.give_up(program, frame, trouble))
    }

    #[cold]
    fn give_up(&mut self, program: Program<'_>, frame: &Frame, trouble: Trouble) -> Stop {
        let instance = self.instance();
        self.set_aside(trouble, |_| match program.owner(frame.pc) {
            None => "the problem's tasks".to_owned(),
            Some((task, method)) => {
                let task = &instance.domain.tasks[task];
                let name = instance.bound_name(&task.name, &task.params, &frame.registers);
                method.map_or(format!("a method of `{name}`"), |method| {
                    format!("the method `{}` of `{name}`", task.methods[method].name)
                })
            }
        });
        Stop::Failed
    }

    #[inline]
    fn try_run(
        &mut self,
        program: Program<'a>,
        frame: &mut Frame,
        script: Option<&[Step]>,
    ) -> Result<Stop, Trouble> {
        loop {
            self.work += 4;
            let registers = &mut frame.registers[..];
            frame.pc = match &program.at(frame.pc).op {
                Op::Methods(..) | Op::Choose(_) => return Ok(Stop::Choice),
                Op::Return => return Ok(Stop::Return),
                Op::Step(operator, args) => {
                    if !(self.pass(args, registers)? && self.pay_for(*operator, frame, script)?) {
                        return Ok(Stop::Failed);
                    }
                    frame.pc += 1;
                    return Ok(Stop::Stepped);
                }
                &Op::Call {
                    task,
                    ref args,
                    is_last,
                } => {
                    return Ok(match self.pass(args, registers)? {
                        true => Stop::Call { task, is_last },
                        false => Stop::Failed,
                    });
                }
                Op::Require(guard) if self.holds(guard, registers)? => frame.pc + 1,
                Op::Require(_) => return Ok(Stop::Failed),
                Op::Pay(cost) => {
                    let cost = self.number(cost, registers)?;
                    self.pay(
                        u64::try_from(cost).map_err(|_| Trouble::NegativeCost)?,
                        frame,
                    )?;
                    frame.pc + 1
                }
                &Op::BeginAchieve(position, ref scope) => {
                    let args: &Args = &scope.iter().map(|&at| registers[at as usize]).collect();
                    self.mark(Mark::Achieve { position, args });
                    frame.pc + 1
                }
                Op::Achieve(gap) if self.holds(&gap.guard, registers)? => {
                    self.mark(Mark::End);
                    frame.pc + 1
                }
                Op::Achieve(_) => return Ok(Stop::Choice),
                Op::Branch(guard, _) if self.holds(guard, registers)? => frame.pc + 1,
                Op::Branch(_, to) | Op::Jump(to) => *to,
                Op::Gather => {
                    self.gather_entries(program, frame)?;
                    frame.pc + 1
                }
                Op::Turn(turns) if registers[turns.list as usize] == 0 => turns.exit,
                Op::Turn(turns) if turns.before.is_some() => return Ok(Stop::Choice),
                Op::Turn(turns) => {
                    self.turn_to(turns, 0, frame);
                    frame.pc
                }
            };
        }
    }

    #[inline]
    pub fn mark(&mut self, mark: Mark<'_>) {
        if let Some(marks) = &mut self.marks {
            marks.push(mark);
        }
    }

    #[inline]
    fn pay(&self, cost: u64, frame: &mut Frame) -> Result<(), Trouble> {
        frame.cost = (self.library.tariff.add(frame.cost, cost)).ok_or(Trouble::CostOverflow)?;
        Ok(())
    }

    /// Takes a step with the machine's `arguments`, if it applies.
    #[inline]
    fn pay_for(
        &mut self,
        operator: u32,
        frame: &mut Frame,
        script: Option<&[Step]>,
    ) -> Result<bool, Trouble> {
        if let Some(script) = script {
            let taken = self.tally();
            let is_next = |next: &Step| next.operator == operator && *next.args == *self.arguments;
            if !script.get(taken).is_some_and(is_next) {
                return Ok(false);
            }
            self.store.set(TALLY, Some(taken as i64 + 1));
        }
        let Some(cost) = self.step(operator) else {
            return Ok(false);
        };
        frame.steps += 1;
        self.pay(cost, frame).map(|()| true)
    }

    /// Puts some operands in `arguments`, and says whether the callee admits them.
    #[inline(always)]
    fn pass(&mut self, args: &[Operand], registers: &mut [u32]) -> Result<bool, Trouble> {
        self.arguments.clear();
        for arg in args {
            let binding = match (&arg.source, arg.extent) {
                (&Source::Term(term), None) => object(term, registers),
                _ => match self.checked(arg, registers)? {
                    Some(binding) => binding,
                    None => return Ok(false),
                },
            };
            self.arguments.push(binding);
        }
        Ok(true)
    }

    fn checked(&mut self, arg: &Operand, registers: &mut [u32]) -> Result<Option<u32>, Trouble> {
        let value = self.fetch(&arg.source, registers)?;
        let offset = match arg.extent {
            Some(Extent::Integers { first, .. }) => value.checked_sub(first),
            _ => Some(value),
        };
        let binding = offset.and_then(|offset| u32::try_from(offset).ok());
        let admits = |&it: &u32| {
            arg.extent
                .is_none_or(|extent| self.instance().admits(extent, it))
        };
        match binding.filter(admits) {
            None if arg.extent == Some(CompoundTask::INTEGERS) => Err(Trouble::OutOfRange),
            binding => Ok(binding),
        }
    }

    fn fetch(&mut self, source: &Source, registers: &mut [u32]) -> Result<i64, Trouble> {
        match source {
            Source::Term(term) => Ok(object(*term, registers).into()),
            Source::Number(number) => self.number(number, registers),
            Source::Read(symbol, args) => {
                let args = args
                    .iter()
                    .map(|arg| Ok(self.fetch(arg, registers)? as u32));
                let args = args.collect::<Result<Args, Trouble>>()?;
                let cell = self.store.cell_for(*symbol, &args);
                self.store.get(cell).ok_or(Trouble::Unstated(cell))
            }
        }
    }

    fn gather_entries(&mut self, program: Program<'_>, frame: &mut Frame) -> Result<(), Trouble> {
        let (owner, tariff) = (frame.pc + 1, self.library.tariff);
        let Op::Turn(turns) = &program.at(owner).op else {
            unreachable!("a loop follows")
        };
        let mut list = 0;
        for (at, part) in turns.parts.iter().enumerate().rev() {
            let (mut rounds, mut count, mut width) = (Vec::new(), 1, 0);
            if let Some(selection) = &part.rounds {
                let wanted = &selection.query.wanted;
                (count, width) = (0, wanted.len());
                self.find(selection, &mut frame.registers, &mut |_, registers| {
                    rounds.extend(wanted.iter().map(|&at| registers[at as usize]));
                    count += 1;
                    Ok(false)
                })?;
            }
            self.work += 16 * count;
            for round in (0..count).rev() {
                let bindings = &rounds[round * width..][..width];
                list =
                    (self.pending).push(list, (owner, at as u32), bindings, (part.bound, tariff));
            }
        }
        frame.registers[turns.list as usize] = list;
        Ok(())
    }

    /// Takes the entry at a position off a loop's list and goes to it, unless it has to wait.
    fn turn_to(&mut self, turns: &Loop, position: u32, frame: &mut Frame) -> bool {
        let (mut list, mut passed) = (frame.registers[turns.list as usize], Vec::new());
        self.work += 16 * position as usize;
        for _ in 0..position {
            let Some((part, bindings, rest)) = self.pending.split(list) else {
                return false;
            };
            passed.push((part, Args::from_slice(bindings)));
            list = rest;
        }
        let Some((part, bindings, mut rest)) = self.pending.split(list) else {
            return false;
        };
        let is_left = |other| passed.binary_search_by_key(other, |it| it.0).is_ok();
        if (turns.before.as_ref()).is_some_and(|before| before[part].iter().any(is_left)) {
            return false;
        }
        let variables = &mut frame.registers[turns.list as usize + 1..];
        variables[..bindings.len()].copy_from_slice(bindings);
        for (other, bindings) in passed.iter().rev() {
            let bound = (turns.parts[*other as usize].bound, self.library.tariff);
            rest = self.pending.push(rest, (frame.pc, *other), bindings, bound);
        }
        frame.registers[turns.list as usize] = rest;
        frame.pc = turns.parts[part as usize].start;
        true
    }

    /// The options at a choice. Rows are appended to `rows`.
    #[inline]
    pub fn options(
        &mut self,
        program: Program<'a>,
        frame: &Frame,
        rows: &mut Vec<u32>,
        script: Option<&[Step]>,
    ) -> Options {
        let first = rows.len();
        let (width, listed) = match &program.at(frame.pc).op {
            Op::Methods(_, methods) => return Options::numbers(0, methods.len()),
            Op::Turn(turns) => {
                let (length, _) = self.pending.size(frame.registers[turns.list as usize]);
                return Options::numbers(0, length as usize);
            }
            Op::Choose(query) => {
                // The join also writes to parameters that are chosen later.
                let mut registers = SmallVec::<[u32; 16]>::from_slice(&frame.registers);
                let listed = self.join(query, &mut registers, Some(rows));
                (query.wanted.len(), listed.map(drop))
            }
            Op::Achieve(_) => match script {
                None => (self.step_width(), self.list_steps(rows)),
                Some(script) => {
                    let next = script.get(self.tally()).into_iter();
                    rows.extend(
                        next.flat_map(|it| [it.operator].into_iter().chain(it.args.clone())),
                    );
                    (rows.len() - first, Ok(()))
                }
            },
            _ => unreachable!("only these instructions stop for a choice"),
        };
        if let Err(trouble) = listed {
            self.give_up(program, frame, trouble);
            rows.truncate(first);
        }
        let width = width as u32;
        Options {
            width,
            ..Options::numbers(first, rows.len())
        }
    }

    /// Drops from both ends of a task's options the methods that plainly do not apply.
    pub fn narrow(&mut self, program: Program<'a>, frame: &mut Frame, options: &mut Options) {
        if let Op::Methods(_, methods) = &program.at(frame.pc).op {
            let mut applies = |at: u32| self.admits(program, &methods[at as usize], frame);
            while !options.is_empty() && !applies(options.next) {
                options.next += 1;
            }
            while options.next + 1 < options.end && !applies(options.end - 1) {
                options.end -= 1;
            }
        }
    }

    /// Whether the part of a method's precondition that needs no choice holds.
    #[inline(always)]
    pub fn admits(&mut self, program: Program<'a>, method: &Candidate, frame: &mut Frame) -> bool {
        self.work += 4;
        self.holds(&method.guard, &mut frame.registers)
            .unwrap_or_else(|trouble| {
                let mut inside = frame.clone();
                inside.pc = method.start;
                self.give_up(program, &inside, trouble) != Stop::Failed
            })
    }

    /// Begins the method at a position among those of the task at the frame's instruction.
    #[inline(always)]
    pub fn begin(&mut self, task: Option<u32>, at: u32, method: &Candidate, frame: &mut Frame) {
        frame.pc = method.start;
        let args = &frame.registers[..method.params as usize];
        self.mark(task.map_or(Mark::Root(args), |task| Mark::Task {
            task,
            method: at,
            args,
        }));
    }

    /// Takes an option, and says whether it is allowed.
    #[inline]
    pub fn take(
        &mut self,
        program: Program<'a>,
        frame: &mut Frame,
        option: &[u32],
        script: Option<&[Step]>,
    ) -> bool {
        let instruction = program.at(frame.pc);
        match &instruction.op {
            Op::Methods(task, methods) => {
                let method = &methods[option[0] as usize];
                let applies = self.admits(program, method, frame);
                if applies {
                    frame.registers[instruction.depth as usize..method.params as usize].fill(0);
                    self.begin(*task, option[0], method, frame);
                }
                applies
            }
            Op::Choose(query) => {
                for (&register, &binding) in query.wanted.iter().zip(option) {
                    frame.registers[register as usize] = binding;
                }
                frame.pc += 1;
                true
            }
            Op::Turn(turns) => {
                self.mark(Mark::Turn(option[0]));
                self.turn_to(turns, option[0], frame)
            }
            Op::Achieve(_) => {
                let arity = self.instance().domain.operators[option[0] as usize]
                    .params
                    .len();
                self.arguments.clear();
                self.arguments.extend_from_slice(&option[1..=arity]);
                (self.pay_for(option[0], frame, script))
                    .unwrap_or_else(|trouble| self.give_up(program, frame, trouble) != Stop::Failed)
            }
            _ => unreachable!("only these instructions stop for a choice"),
        }
    }

    /// Whether the frame is at an `achieve` whose condition holds.
    pub fn is_achieved(&mut self, program: Program<'a>, frame: &mut Frame) -> bool {
        let Op::Achieve(gap) = &program.at(frame.pc).op else {
            return false;
        };
        (self.holds(&gap.guard, &mut frame.registers))
            .unwrap_or_else(|trouble| self.give_up(program, frame, trouble) != Stop::Failed)
    }

    /// Goes past the jumps, the empty loops and an `achieve` that holds, and says whether the
    /// frame's method has nothing left to do.
    pub fn skip_to_work(&mut self, program: Program<'a>, frame: &mut Frame) -> bool {
        loop {
            frame.pc = match &program.at(frame.pc).op {
                Op::Jump(to) => *to,
                Op::Turn(turns) if frame.registers[turns.list as usize] == 0 => turns.exit,
                Op::Achieve(_) if self.is_achieved(program, frame) => frame.pc + 1,
                op => return matches!(op, Op::Return),
            };
        }
    }

    /// A count that falls as a frame's method gets on.
    pub fn entries_left(&self, program: Program<'_>, frame: &Frame) -> u32 {
        let instruction = program.at(frame.pc);
        let listed =
            (instruction.lists.iter()).map(|&at| self.pending.size(frame.registers[at as usize]).0);
        instruction.later.len() as u32 + listed.sum::<u32>()
    }

    /// The least that is left of a frame's method.
    #[inline]
    pub fn rest(&self, program: Program<'_>, pc: Pc, registers: &[u32]) -> Bound {
        let instruction = program.at(pc);
        let lists = instruction.lists.iter();
        lists.fold(instruction.rest, |rest, &list| {
            rest.plus(
                self.pending.size(registers[list as usize]).1,
                self.library.tariff,
            )
        })
    }
}
