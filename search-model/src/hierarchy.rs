//! Tasks, and the methods that say how each is done.

use crate::{Condition, Extent, Number, SymbolId, Term, Variable};

/// Something to be done, by any one of its methods.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct CompoundTask {
    /// Its name.
    pub name: String,
    /// Its parameters.
    pub params: Vec<Variable>,
    /// Its methods, in the order of preference.
    pub methods: Vec<Method>,
}

impl CompoundTask {
    /// What a parameter that is declared as an `i64` ranges over. A binding has 32 bits.
    pub const INTEGERS: Extent = Extent::Integers {
        first: -(i32::MAX as i64),
        count: u32::MAX,
    };

    /// A task.
    ///
    /// ```
    /// # use search_core::model::*;
    /// let switch_on = Subtask::Operator(0, vec![]);
    /// let by_hand = Method::new("by_hand", vec![], Condition::TRUE, vec![switch_on]);
    /// let light = CompoundTask::new("light", vec![], vec![by_hand]);
    /// ```
    pub fn new(name: impl Into<String>, params: Vec<Variable>, methods: Vec<Method>) -> Self {
        Self {
            name: name.into(),
            params,
            methods,
        }
    }

    /// For each of `tasks`, whether it can be reached from itself.
    #[doc(hidden)]
    pub fn are_recursive(tasks: &[Self]) -> Vec<bool> {
        let mut callees = vec![Vec::new(); tasks.len()];
        for (task, callees) in tasks.iter().zip(&mut callees) {
            for method in &task.methods {
                method.for_each_subtask(&mut |subtask| {
                    if let Subtask::Task(callee, _) = subtask {
                        callees.push(*callee as usize);
                    }
                });
            }
        }
        let reaches_itself = |task: usize| {
            let (mut is_reached, mut open) = (vec![false; tasks.len()], callees[task].clone());
            while let Some(next) = open.pop().filter(|_| !is_reached[task]) {
                if !std::mem::replace(&mut is_reached[next], true) {
                    open.extend(&callees[next]);
                }
            }
            is_reached[task]
        };
        (0..tasks.len()).map(reaches_itself).collect()
    }

    /// For each of `tasks`, whether it could end if every condition went its way.
    #[doc(hidden)]
    pub fn can_end(tasks: &[Self]) -> Vec<bool> {
        fn all_end(body: &[Subtask], ends: &[bool]) -> bool {
            body.iter().all(|subtask| match subtask {
                Subtask::Operator(..) | Subtask::Achieve(_) | Subtask::For(..) => true,
                Subtask::Task(task, _) => ends[*task as usize],
                Subtask::If(_, then, otherwise) => all_end(then, ends) || all_end(otherwise, ends),
                Subtask::InOrder(entries) | Subtask::AnyOrder(entries, _) => all_end(entries, ends),
            })
        }
        let mut ends = vec![false; tasks.len()];
        loop {
            let mut has_grown = false;
            for (at, task) in tasks.iter().enumerate().rev() {
                if !ends[at] && task.methods.iter().any(|it| all_end(&it.body, &ends)) {
                    (ends[at], has_grown) = (true, true);
                }
            }
            if !has_grown {
                return ends;
            }
        }
    }
}

/// One way to do a task. A problem's own list of tasks is a method too, of no task.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Method {
    /// Its name.
    pub name: String,
    /// One for each of the task's parameters, perhaps of a narrower type, and then its own, which
    /// the planner chooses.
    pub params: Vec<Variable>,
    /// What must hold in the state where it begins.
    pub pre: Condition,
    /// What it adds to the plan's cost. It is read where the method begins, and is of the kind that
    /// [`Domain::costs`](crate::Domain::costs) says.
    pub cost: Number,
    /// What it does, in order.
    pub body: Vec<Subtask>,
}

impl Method {
    /// A method that costs nothing. [`CompoundTask::new`] has an example.
    pub fn new(
        name: impl Into<String>,
        params: Vec<Variable>,
        pre: Condition,
        body: Vec<Subtask>,
    ) -> Self {
        Self {
            name: name.into(),
            params,
            pre,
            // The word of `0.0` is 0 too.
            cost: Number::Constant(0),
            body,
        }
    }

    /// Visits every subtask, each before those inside it.
    #[doc(hidden)]
    pub fn for_each_subtask<'a>(&'a self, visit: &mut dyn FnMut(&'a Subtask)) {
        self.body.iter().for_each(|subtask| subtask.walk(visit));
    }
}

/// An entry of a method's body.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Subtask {
    /// A step of the operator at this position in [`Domain::operators`](crate::Domain::operators).
    Operator(u32, Vec<Argument>),
    /// The task at this position in [`Domain::tasks`](crate::Domain::tasks).
    Task(u32, Vec<Argument>),
    /// Any steps, or none, up to the first state in which the condition holds.
    Achieve(Condition),
    /// The first entries if the condition holds where they begin, and the second otherwise.
    If(Condition, Vec<Subtask>, Vec<Subtask>),
    /// A round of the entries for each binding that satisfies the condition where the loop begins.
    For(Vec<Variable>, Condition, Vec<Subtask>),
    /// Several entries that count as one.
    InOrder(Vec<Subtask>),
    /// The entries in any order. Each round of a [`For`](Self::For) among them is an entry of its
    /// own. For each pair of positions, the first entry comes before the second, and is the lesser.
    ///
    /// Each is done as a whole, except that [PDDL](crate::Semantics::Pddl) lets them interleave.
    AnyOrder(Vec<Subtask>, Vec<(u32, u32)>),
}

impl Subtask {
    /// Visits it, and then every subtask inside it.
    #[doc(hidden)]
    pub fn walk<'a>(&'a self, visit: &mut dyn FnMut(&'a Self)) {
        visit(self);
        let inner: [&[Self]; 2] = match self {
            Self::Operator(..) | Self::Task(..) | Self::Achieve(_) => return,
            Self::If(_, then, otherwise) => [then, otherwise],
            Self::For(_, _, body) | Self::InOrder(body) | Self::AnyOrder(body, _) => [body, &[]],
        };
        inner.into_iter().flatten().for_each(|it| it.walk(visit));
    }
}

/// What a [`Subtask`] passes on. It is read when the call begins.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Argument {
    /// An object, or a variable that ranges over objects.
    Term(Term),
    /// What an object-valued state holds, for these arguments.
    Read(SymbolId, Vec<Argument>),
    /// An `i64`, for a parameter that ranges over integers.
    Number(Number),
}
