//! Seeded hierarchies of the size that games have, as plain data. The build script writes each out
//! for the macros and by hand, and the peer is given it at run time.

use fastrand::Rng;

pub const SIZES: [usize; 3] = [20, 52, 100];
pub const FACTS: usize = 16;
pub const NUMBERS: usize = 4;
const OPERATORS: usize = 24;
const METHODS_PER_TASK: usize = 4;

#[derive(Clone, Copy)]
pub enum Test {
    Fact(usize, bool),
    AtLeast(usize, i64),
}

pub struct Operator {
    pub pre: Option<Test>,
    pub add: usize,
    pub del: usize,
    pub increase: (usize, i64),
}

#[derive(Clone, Copy)]
pub enum Call {
    Operator(usize),
    Task(usize),
}

pub struct Method {
    pub pre: Vec<Test>,
    pub body: Vec<Call>,
}

pub struct Design {
    pub operators: Vec<Operator>,
    /// The first is the agent's own.
    pub tasks: Vec<Vec<Method>>,
}

fn test(rng: &mut Rng) -> Test {
    match rng.u8(..4) {
        0 => Test::AtLeast(rng.usize(..NUMBERS), rng.i64(2..8)),
        _ => Test::Fact(rng.usize(..FACTS), rng.bool()),
    }
}

impl Design {
    /// Each task's last method always works, and only a method's first step can fail. So a planner
    /// that never goes back into a finished task, as the peers do not, finds the same plan.
    pub fn with_methods(methods: usize) -> Self {
        let (rng, count) = (
            &mut Rng::with_seed(methods as u64),
            methods / METHODS_PER_TASK,
        );
        let operator = |at: usize| Operator {
            pre: (at >= OPERATORS / 2).then(|| test(rng)),
            add: at % FACTS,
            del: (at + rng.usize(1..FACTS)) % FACTS,
            increase: (at % NUMBERS, rng.i64(-2..=2)),
        };
        let operators = (0..OPERATORS).map(operator).collect();
        let mut method = |task: usize, is_last: bool| {
            let (tests, first) = if is_last {
                (0, OPERATORS / 2)
            } else {
                (rng.usize(1..=2), OPERATORS)
            };
            let mut pre: Vec<_> = (0..tests).map(|_| test(rng)).collect();
            pre.dedup_by(|a, b| matches!((a, b), (Test::Fact(a, _), Test::Fact(b, _)) if a == b));
            let mut body = vec![Call::Operator(rng.usize(..first))];
            let children = (2 * task + 1..count).take(2);
            body.extend(children.filter(|_| rng.u8(..4) > 0).map(Call::Task));
            body.push(Call::Operator(rng.usize(..OPERATORS / 2)));
            Method { pre, body }
        };
        let task = |task| {
            (1..=METHODS_PER_TASK)
                .map(|at| method(task, at == METHODS_PER_TASK))
                .collect()
        };
        let tasks = (0..count).map(task).collect();
        Self { operators, tasks }
    }
}
