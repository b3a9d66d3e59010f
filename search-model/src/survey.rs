//! Questions about the form of a formula.

use super::{Arithmetic, Condition, Domain, Effect, Number};

/// A condition or a number inside a formula.
#[derive(Clone, Copy)]
enum Node<'a> {
    Condition(&'a Condition),
    Number(&'a Number),
}

impl Node<'_> {
    /// Whether it, or anything inside it, is `wanted`.
    fn contains(self, wanted: &impl Fn(Node<'_>) -> bool) -> bool {
        let condition = |inner| Node::Condition(inner).contains(wanted);
        let number = |inner| Node::Number(inner).contains(wanted);
        wanted(self)
            || match self {
                Self::Condition(Condition::Compare(_, left, right))
                | Self::Number(Number::Binary(_, left, right)) => number(left) || number(right),
                Self::Condition(
                    Condition::Not(inner) | Condition::All(_, inner) | Condition::Any(_, inner),
                ) => condition(inner),
                Self::Condition(Condition::And(parts) | Condition::Or(parts)) => {
                    parts.iter().any(condition)
                }
                Self::Number(Number::Abs(inner) | Number::Unary(_, inner)) => number(inner),
                Self::Number(Number::Sum(_, filter, term)) => condition(filter) || number(term),
                Self::Condition(
                    Condition::Fact(_)
                    | Condition::Is(..)
                    | Condition::Same(..)
                    | Condition::Rust(_),
                )
                | Self::Number(
                    Number::Constant(_)
                    | Number::Real(_)
                    | Number::Variable { .. }
                    | Number::State(_)
                    | Number::Rust(_),
                ) => false,
            }
    }

    fn is_block(self) -> bool {
        matches!(
            self,
            Self::Condition(Condition::Rust(_)) | Self::Number(Number::Rust(_))
        )
    }
}

#[doc(hidden)]
impl Condition {
    /// Visits each atom that it mentions.
    pub fn for_each_atom(&self, visit: &mut dyn FnMut(&super::Atom)) {
        let visit = std::cell::RefCell::new(visit);
        Node::Condition(self).contains(&|node| {
            if let Node::Condition(Self::Fact(atom) | Self::Is(atom, _))
            | Node::Number(Number::State(atom)) = node
            {
                visit.borrow_mut()(atom);
            }
            false
        });
    }

    pub fn has_block(&self) -> bool {
        Node::Condition(self).contains(&|node| node.is_block())
    }

    /// Whether its own arithmetic could overflow or divide by zero.
    pub fn has_arithmetic_that_can_fail(&self) -> bool {
        Node::Condition(self).contains(&|node| match node {
            Node::Number(Number::Binary(Arithmetic::Min | Arithmetic::Max, ..)) => false,
            Node::Number(Number::Binary(Arithmetic::Divide | Arithmetic::Remainder, _, by)) => {
                !matches!(**by, Number::Constant(1..))
            }
            // No count reaches the end of `i64`, since bindings are limited.
            Node::Number(Number::Sum(_, _, term)) => **term != Number::Constant(1),
            Node::Number(Number::Binary(..) | Number::Abs(_) | Number::Unary(..)) => true,
            Node::Number(Number::Rust(call)) => call.gives_real,
            _ => false,
        })
    }

    /// Lists the parts that must all be so, for it to be `truth`.
    pub fn conjuncts<'a>(&'a self, truth: bool, parts: &mut impl Extend<(&'a Self, bool)>) {
        match (self, truth) {
            (Self::Not(inner), _) => inner.conjuncts(!truth, parts),
            (Self::And(inner), true) | (Self::Or(inner), false) => {
                inner.iter().for_each(|part| part.conjuncts(truth, parts));
            }
            _ => parts.extend([(self, truth)]),
        }
    }

    /// The parts of which one must be so, for it to be `truth`, as far as they are written out
    /// among the reasons of a violation. `is_settled` says that a part never changes, and is so.
    ///
    /// Such a part guards the Rust blocks after it. In the body of `all`, it is a filter, and the
    /// binding has no reasons.
    pub fn disjuncts_with_reasons(
        &self,
        truth: bool,
        is_body_of_all: bool,
        mut is_settled: impl FnMut(&Self, bool) -> bool,
    ) -> Vec<(&Self, bool)> {
        let (mut parts, mut is_guarded) = (Vec::new(), false);
        self.conjuncts(!truth, &mut parts);
        parts.iter_mut().for_each(|part| part.1 = !part.1);
        parts.retain(|&(part, truth)| {
            if is_guarded {
                return !is_body_of_all && !part.has_block();
            }
            is_guarded = is_settled(part, truth);
            !is_guarded
        });
        parts
    }

    /// Whether it reads none of these symbols.
    pub fn avoids(&self, symbols: &[bool]) -> bool {
        let mut avoids = true;
        self.for_each_read(&mut |symbol, _| avoids &= !symbols[symbol as usize]);
        avoids
    }
}

#[doc(hidden)]
impl Number {
    pub fn has_block(&self) -> bool {
        Node::Number(self).contains(&|node| node.is_block())
    }
}

#[doc(hidden)]
impl Effect {
    /// The effect that gives an atom a value.
    pub fn giving(atom: &super::GroundAtom, value: super::Value) -> Self {
        use super::{Term, Update, Value};
        match value {
            Value::Truth(true) => Self::Add(atom.into()),
            Value::Truth(false) => Self::Delete(atom.into()),
            Value::Object(object) => Self::Assign(atom.into(), Term::Object(object)),
            Value::Number(it) => Self::Update(atom.into(), Update::Set, Number::Constant(it)),
            Value::Real(it) => Self::Update(atom.into(), Update::Set, Number::Real(it)),
        }
    }

    pub fn has_block(&self) -> bool {
        match self {
            Self::Add(_) | Self::Delete(_) | Self::Assign(..) => false,
            Self::Update(_, _, amount) => amount.has_block(),
            Self::If(condition, then, otherwise) => {
                condition.has_block() || then.iter().chain(otherwise).any(Self::has_block)
            }
            Self::For(_, body) => body.iter().any(Self::has_block),
        }
    }

    /// See [`Condition::for_each_read`].
    pub fn for_each_read(&self, visit: &mut dyn FnMut(super::SymbolId, bool)) {
        match self {
            Self::Add(_) | Self::Delete(_) | Self::Assign(..) => {}
            Self::Update(_, _, amount) => amount.for_each_read(visit),
            Self::If(condition, then, otherwise) => {
                condition.for_each_read(visit);
                (then.iter().chain(otherwise)).for_each(|inner| inner.for_each_read(visit));
            }
            Self::For(_, body) => body.iter().for_each(|inner| inner.for_each_read(visit)),
        }
    }
}

#[doc(hidden)]
impl Domain {
    /// For each symbol, whether an operator, rule or constraint that has a Rust block reads it,
    /// directly or through derived facts.
    pub fn symbols_read_beside_blocks(&self) -> Vec<bool> {
        let mut open = Vec::new();
        let note = &mut |symbol, _| open.push(symbol);
        for op in &self.operators {
            if op.pre.has_block() || op.cost.has_block() || op.effects.iter().any(Effect::has_block)
            {
                op.pre.for_each_read(note);
                op.cost.for_each_read(note);
                op.effects
                    .iter()
                    .for_each(|effect| effect.for_each_read(note));
            }
        }
        let bodies = self.rules.iter().map(|rule| &rule.body);
        let bodies = bodies.chain(self.constraints.iter().map(|constraint| &constraint.body));
        bodies
            .filter(|body| body.has_block())
            .for_each(|body| body.for_each_read(note));
        let mut is_read = vec![false; self.symbols.len()];
        while let Some(symbol) = open.pop() {
            if !std::mem::replace(&mut is_read[symbol as usize], true) {
                let own = self.rules.iter().filter(|rule| rule.symbol == symbol);
                own.for_each(|rule| rule.body.for_each_read(&mut |read, _| open.push(read)));
            }
        }
        is_read
    }
}
