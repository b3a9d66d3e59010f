//! What the parts of an operator read and write, and when two such accesses can meet.

use crate::{Atom, Condition, Domain, Effect, Number, Slot, SymbolId, SymbolKind, Term, Update};

/// Accesses of one kind leave each other alone, unless they are assignments.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    Read,
    Add,
    Delete,
    Increase,
    Assign,
}

#[derive(Clone, PartialEq, Eq)]
pub(super) struct Access {
    pub(super) symbol: SymbolId,
    /// Each is a parameter, an object, or `None` for any object.
    pub(super) args: Vec<Option<Term>>,
    pub(super) kind: Kind,
}

/// Terms of two operators, which are pairwise the same object when the two meet.
pub(super) type Meeting = Vec<(Term, Term)>;

impl Access {
    pub(super) fn is_write(&self) -> bool {
        self.kind != Kind::Read
    }

    /// When the two are about one atom, if they can be.
    pub(super) fn meeting(&self, other: &Self) -> Option<Meeting> {
        (self.symbol == other.symbol).then_some(())?;
        let pairs = self.args.iter().zip(&other.args);
        let pairs = Vec::from_iter(pairs.filter_map(|(one, other)| one.zip(*other)));
        let differ = |pair: &_| matches!(pair, (Term::Object(a), Term::Object(b)) if a != b);
        (!pairs.iter().any(differ)).then_some(pairs)
    }

    /// When the order of the two matters, if it can.
    pub(super) fn clash(&self, other: &Self) -> Option<Meeting> {
        (self.kind != other.kind || self.kind == Kind::Assign).then_some(())?;
        self.meeting(other)
    }
}

/// Lists the accesses of formulas that have some parameters.
pub(super) struct Accesses<'d> {
    domain: &'d Domain,
    params: Slot,
    pub(super) list: Vec<Access>,
}

impl<'d> Accesses<'d> {
    pub(super) fn new(domain: &'d Domain, params: usize) -> Self {
        Self {
            domain,
            params: params as Slot,
            list: Vec::new(),
        }
    }

    fn atom(&mut self, atom: &Atom, kind: Kind) {
        if self.domain.symbol(atom.symbol).kind == SymbolKind::Derived {
            return self.whole(atom.symbol);
        }
        let is_known = |term: &Term| !matches!(term, Term::Variable(slot) if *slot >= self.params);
        let args = atom.args.iter().map(|&term| Some(term).filter(is_known));
        let (symbol, args) = (atom.symbol, args.collect());
        self.list.push(Access { symbol, args, kind });
    }

    /// Reads every atom of a symbol, and of all that it is derived from.
    fn whole(&mut self, symbol: SymbolId) {
        let mut open = vec![symbol];
        while let Some(symbol) = open.pop() {
            let args = vec![None; self.domain.symbol(symbol).params.len()];
            let kind = Kind::Read;
            let access = Access { symbol, args, kind };
            if !self.list.contains(&access) {
                self.list.push(access);
                let rules = self.domain.rules.iter().filter(|r| r.symbol == symbol);
                rules.for_each(|rule| rule.body.for_each_read(&mut |read, _| open.push(read)));
            }
        }
    }

    pub(super) fn condition(&mut self, condition: &Condition) -> &mut Self {
        match condition {
            Condition::Fact(atom) | Condition::Is(atom, _) => self.atom(atom, Kind::Read),
            Condition::Compare(_, left, right) => _ = self.number(left).number(right),
            Condition::Not(body) | Condition::All(_, body) | Condition::Any(_, body) => {
                self.condition(body);
            }
            Condition::And(parts) | Condition::Or(parts) => {
                parts.iter().for_each(|part| _ = self.condition(part));
            }
            other => other.for_each_read(&mut |symbol, _| self.whole(symbol)),
        }
        self
    }

    pub(super) fn number(&mut self, number: &Number) -> &mut Self {
        match number {
            Number::State(atom) => self.atom(atom, Kind::Read),
            Number::Binary(_, left, right) => _ = self.number(left).number(right),
            Number::Sum(_, filter, term) => _ = self.condition(filter).number(term),
            Number::Abs(inner) | Number::Unary(_, inner) => _ = self.number(inner),
            other => other.for_each_read(&mut |symbol, _| self.whole(symbol)),
        }
        self
    }

    pub(super) fn effects(&mut self, effects: &[Effect]) -> &mut Self {
        for effect in effects {
            match effect {
                Effect::Add(atom) => self.atom(atom, Kind::Add),
                Effect::Delete(atom) => self.atom(atom, Kind::Delete),
                Effect::Assign(atom, _) => self.atom(atom, Kind::Assign),
                Effect::Update(atom, Update::Set, value) => {
                    self.number(value).atom(atom, Kind::Assign);
                }
                Effect::Update(atom, _, amount) => self.number(amount).atom(atom, Kind::Increase),
                Effect::If(condition, then, otherwise) => {
                    self.condition(condition).effects(then).effects(otherwise);
                }
                Effect::For(_, body) => _ = self.effects(body),
            }
        }
        self
    }

    pub(super) fn take(&mut self) -> Vec<Access> {
        std::mem::take(&mut self.list)
    }
}

/// Each way in which one of `these` clashes with one of `those`.
pub(super) fn clashes(these: &[Access], those: &[Access]) -> Vec<Meeting> {
    let each = these.iter().flat_map(|a| those.iter().map(|b| a.clash(b)));
    each.flatten().collect()
}

/// Each way in which a write of `these` and one of `those` can both bear on one binding of a
/// formula that has these `reads`.
pub(super) fn joint_writes(reads: &[Access], these: &[Access], those: &[Access]) -> Vec<Meeting> {
    let bindings = |accesses: &[Access]| -> Vec<Meeting> {
        let writes = Vec::from_iter(accesses.iter().filter(|access| access.is_write()).cloned());
        clashes(reads, &writes)
    };
    let (these, those) = (bindings(these), bindings(those));
    let joined = |one: &Meeting, other: &Meeting| {
        let pairs = one.iter().flat_map(|a| other.iter().map(move |b| (a, b)));
        let shared = pairs.filter(|(a, b)| a.0 == b.0 && matches!(a.0, Term::Variable(_)));
        shared.map(|(a, b)| (a.1, b.1)).collect()
    };
    let each = these
        .iter()
        .flat_map(|a| those.iter().map(|b| joined(a, b)));
    each.collect()
}
