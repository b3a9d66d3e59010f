//! A domain as one string, which costs the user's compiler next to nothing.
//!
//! It is a sequence of words in prefix order, with each list or text after its length. `ops!`
//! writes it and `search-core` reads it. They are released together, so a string that cannot be
//! read is a bug and not a user's mistake.

use std::fmt::Write;
use std::ops::Range;
use std::sync::Arc;

use crate::{
    Argument, Arithmetic, Atom, Comparison, CompoundTask, Condition, Constraint, Costs, Domain,
    Effect, Extent, Method, Number, ObjectId, Operator, Real, Rule, RustCall, Semantics, Snap,
    Subtask, Symbol, SymbolId, SymbolKind, Term, Timing, Unary, Update, Value, Variable,
};

/// What an `ops!` module declares.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct Module {
    pub domain: Arc<Domain>,
    /// The name of each object that is a variant, by id.
    pub variants: Vec<String>,
    /// The ids of each type's variants.
    pub variant_ids: Vec<Range<ObjectId>>,
    /// The variant of `Fact` for each symbol.
    pub facts: Vec<String>,
    /// The variant of `Action` for each operator.
    pub actions: Vec<String>,
    /// The variant of `Task` for each task.
    pub tasks: Vec<String>,
    /// The variants of `Method`, each with the positions of a task and a method that it stands for.
    pub methods: Vec<(String, (u32, u32))>,
    /// The position among those of each method of each task.
    pub method_variants: Vec<Vec<u32>>,
    /// The symbols that have a value where `init` gives none.
    pub defaults: Vec<(SymbolId, Value)>,
}

impl Module {
    pub fn encode(&self) -> String {
        let mut code = String::new();
        self.write(&mut code);
        code
    }

    pub fn decode(mut code: &str) -> Self {
        Self::read(&mut code)
    }
}

trait Coded {
    fn write(&self, code: &mut String);
    /// Takes a value from the start of `code`.
    fn read(code: &mut &str) -> Self;
}

fn garbled(word: &str) -> ! {
    unreachable!("`ops!` does not write `{word}` here")
}

fn word<'c>(code: &mut &'c str) -> &'c str {
    let word;
    (word, *code) = code.split_once(' ').unwrap_or_else(|| garbled(code));
    word
}

impl Coded for String {
    fn write(&self, code: &mut String) {
        self.len().write(code);
        code.push_str(self);
    }

    fn read(code: &mut &str) -> Self {
        let length = usize::read(code);
        let text;
        (text, *code) = code.split_at(length);
        text.to_owned()
    }
}

impl Coded for Real {
    fn write(&self, code: &mut String) {
        self.word().write(code);
    }

    fn read(code: &mut &str) -> Self {
        Self::from_word(i64::read(code))
    }
}

impl<T: Coded> Coded for Vec<T> {
    fn write(&self, code: &mut String) {
        self.len().write(code);
        self.iter().for_each(|item| item.write(code));
    }

    fn read(code: &mut &str) -> Self {
        (0..usize::read(code)).map(|_| T::read(code)).collect()
    }
}

impl<T: Coded> Coded for Option<T> {
    fn write(&self, code: &mut String) {
        self.is_some().write(code);
        self.iter().for_each(|item| item.write(code));
    }

    fn read(code: &mut &str) -> Self {
        bool::read(code).then(|| T::read(code))
    }
}

impl<A: Coded, B: Coded> Coded for (A, B) {
    fn write(&self, code: &mut String) {
        self.0.write(code);
        self.1.write(code);
    }

    fn read(code: &mut &str) -> Self {
        (A::read(code), B::read(code))
    }
}

/// Writes both directions from one list of the parts, which the compiler holds to be complete.
macro_rules! coded {
    (words $($ty:ty),*) => {$(impl Coded for $ty {
        fn write(&self, code: &mut String) {
            write!(code, "{self} ").expect("a string takes any text");
        }

        fn read(code: &mut &str) -> Self {
            let word = word(code);
            word.parse().unwrap_or_else(|_| garbled(word))
        }
    })*};
    (pointers $($pointer:ident),*) => {$(impl<T: Coded> Coded for $pointer<T> {
        fn write(&self, code: &mut String) {
            T::write(self, code);
        }

        fn read(code: &mut &str) -> Self {
            Self::new(T::read(code))
        }
    })*};
    ($(struct $ty:ty { $($field:ident),* })*) => {$(impl Coded for $ty {
        fn write(&self, code: &mut String) {
            $(self.$field.write(code);)*
        }

        fn read(code: &mut &str) -> Self {
            Self { $($field: Coded::read(code)),* }
        }
    })*};
    ($(enum $ty:ty {
        $($variant:ident $(($($part:ident),*))? $({ $($field:ident),* })?),*
    })*) => {$(impl Coded for $ty {
        fn write(&self, code: &mut String) {
            match self {$(Self::$variant $(($($part),*))? $({ $($field),* })? => {
                code.push_str(concat!(stringify!($variant), " "));
                $($($part.write(code);)*)?
                $($($field.write(code);)*)?
            })*}
        }

        fn read(code: &mut &str) -> Self {
            match word(code) {
                $(stringify!($variant) => Self::$variant
                    $(($({ let $part = Coded::read(code); $part }),*))?
                    $({ $($field: Coded::read(code)),* })?,)*
                other => garbled(other),
            }
        }
    })*};
}

coded!(words bool, u32, usize, i64);
coded!(pointers Box, Arc);
coded! {
    struct Module { domain, variants, variant_ids, facts, actions, tasks, methods, method_variants, defaults }
    struct Domain { name, types, symbols, operators, tasks, rules, constraints, semantics, costs, unpriced_metric, makespan_weight }
    struct Symbol { name, params, kind, scale, is_fixed }
    struct Variable { name, extent }
    struct Operator { name, params, pre, effects, cost, is_cost_written, timing }
    struct Timing { duration, pre, uses, at_start, during, at_end }
    struct Snap { pre, effects }
    struct CompoundTask { name, params, methods }
    struct Method { name, params, pre, cost, body }
    struct Rule { symbol, params, body }
    struct Constraint { name, params, body }
    struct Atom { symbol, args }
    struct RustCall { block, args, source, gives_real, gives_candidates }
    struct Range<ObjectId> { start, end }
}
coded! {
    enum Semantics { Strict, Pddl }
    enum Costs { Whole, Scaled(scale), Real }
    enum SymbolKind { Fact, Derived, Number, Real, Object(ty) }
    enum Extent { Objects(ty), Integers { first, count } }
    enum Value { Truth(truth), Number(number), Real(real), Object(object) }
    enum Term { Variable(slot), Object(object) }
    enum Condition {
        Fact(atom), Is(atom, term), Same(left, right), Compare(comparison, left, right), Not(inner),
        And(parts), Or(parts), All(variables, body), Any(variables, body), Rust(call)
    }
    enum Number {
        Constant(value), Real(value), Variable { slot, first }, State(atom), Binary(operation, left, right),
        Abs(inner), Unary(function, inner), Sum(variables, filter, term), Rust(call)
    }
    enum Effect {
        Add(atom), Delete(atom), Assign(atom, term), Update(atom, update, amount),
        If(condition, then, otherwise), For(variables, body)
    }
    enum Subtask {
        Operator(operator, args), Task(task, args), Achieve(condition), If(condition, then, otherwise),
        For(variables, filter, body), InOrder(entries), AnyOrder(entries, before)
    }
    enum Argument { Term(term), Read(symbol, args), Number(number) }
    enum Update { Set, Increase, Decrease, RealIncrease, RealDecrease }
    enum Unary { ToReal, Floor, Ceil, Round, Sqrt }
    enum Comparison { Equal, NotEqual, Less, AtMost, Greater, AtLeast }
    enum Arithmetic {
        Add, Subtract, Multiply, Divide, Remainder, Min, Max,
        RealAdd, RealSubtract, RealMultiply, RealDivide, RealRemainder
    }
}
