//! Prepares the model's formulas for a [`Store`](super::Store).

use smallvec::smallvec;

use super::formula::{
    Action, Address, Call, Check, Expr, Guard, Place, Register, Selection, Test, Write,
};
use super::join::{Literal, Match, Query, Stage};
use super::store::{NOWHERE, Table};
use crate::model::{
    Args, Atom, Condition, Effect, Extent, Instance, Number, Operator, RustCall, SymbolId,
    SymbolKind, Term, TypeId, Variable,
};

/// What formulas need to know of a problem's objects and start.
#[derive(Debug)]
pub(crate) struct Shape {
    pub(super) tables: Vec<Table>,
    /// How many atoms of each symbol have a value at the start.
    counts: Vec<usize>,
    /// Whether a symbol is a stated fact, or an object-valued state that has all its values.
    is_plain: Vec<bool>,
}

impl Shape {
    pub(super) fn new(instance: &Instance) -> Self {
        let symbols = &instance.domain.symbols;
        let (mut counts, mut valued) = (vec![0; symbols.len()], rustc_hash::FxHashSet::default());
        for (atom, _) in &instance.init {
            let is_object = matches!(symbols[atom.symbol as usize].kind, SymbolKind::Object(_));
            counts[atom.symbol as usize] += usize::from(!is_object || valued.insert(atom));
        }
        let is_plain = symbols.iter().zip(&counts).map(|(symbol, &count)| {
            let sizes = (symbol.params.iter()).map(|&ty| instance.members[ty as usize].len());
            match symbol.kind {
                SymbolKind::Object(_) => count == sizes.fold(1, usize::saturating_mul),
                kind => kind == SymbolKind::Fact,
            }
        });
        Self {
            tables: Table::all(instance),
            is_plain: is_plain.collect(),
            counts,
        }
    }

    /// The literal that a part of a conjunction is, if it is one.
    pub(super) fn literal(&self, (part, truth): (&Condition, bool)) -> Option<Literal> {
        let (atom, value) = match part {
            Condition::Fact(atom) => (atom, None),
            Condition::Is(atom, value) => (atom, Some(value)),
            &Condition::Same(left, right) => {
                return Some(Literal {
                    symbol: None,
                    terms: smallvec![left, right],
                    truth,
                });
            }
            _ => return None,
        };
        self.is_plain[atom.symbol as usize].then(|| Literal {
            symbol: Some(atom.symbol),
            terms: atom.args.iter().chain(value).copied().collect(),
            truth,
        })
    }

    /// The literals that must hold for a condition to, with slots for registers.
    pub(super) fn literals(&self, condition: &Condition) -> Vec<Literal> {
        let mut parts = Vec::new();
        condition.conjuncts(true, &mut parts);
        (parts.into_iter().filter_map(|part| self.literal(part))).collect()
    }
}

pub(crate) struct Compiler<'a> {
    pub(super) instance: &'a Instance,
    pub(super) shape: &'a Shape,
    /// The register of each variable in scope.
    pub(super) scope: Vec<Register>,
    /// What each register in use ranges over.
    pub(super) extents: Vec<Extent>,
    /// The most registers that have been in use.
    pub width: usize,
}

impl<'a> Compiler<'a> {
    pub(super) fn new(instance: &'a Instance, shape: &'a Shape) -> Self {
        Self {
            instance,
            shape,
            scope: Vec::new(),
            extents: Vec::new(),
            width: 0,
        }
    }

    /// Takes a register that belongs to no variable, until the enclosing scope ends.
    pub(super) fn reserve(&mut self, extent: Extent) -> Register {
        self.extents.push(extent);
        self.width = self.width.max(self.extents.len());
        self.extents.len() as Register - 1
    }

    /// Brings variables into scope, and gives what [`leave`](Self::leave) needs.
    pub(super) fn enter(&mut self, variables: &[Variable]) -> (usize, usize) {
        let outer = (self.scope.len(), self.extents.len());
        for variable in variables {
            let register = self.reserve(variable.extent);
            self.scope.push(register);
        }
        outer
    }

    pub(super) fn leave(&mut self, (variables, registers): (usize, usize)) {
        self.scope.truncate(variables);
        self.extents.truncate(registers);
    }

    pub(super) fn within<T>(&mut self, scope: &[Variable], body: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.enter(scope);
        let result = body(self);
        self.leave(outer);
        result
    }

    pub(super) fn register(&self, slot: u32) -> Register {
        self.scope[slot as usize]
    }

    pub(super) fn term(&self, term: Term) -> Term {
        match term {
            Term::Variable(slot) => Term::Variable(self.register(slot)),
            object => object,
        }
    }

    fn atom(&self, atom: &Atom) -> Place {
        let args: Vec<_> = atom.args.iter().map(|&arg| self.term(arg)).collect();
        self.place(atom.symbol, &args)
    }

    pub(super) fn place(&self, symbol: SymbolId, args: &[Term]) -> Place {
        let (table, mut axes) = (&self.shape.tables[symbol as usize], Vec::new());
        let least = args.iter().zip(&table.axes).map(|(&arg, &axis)| match arg {
            Term::Object(object) => object,
            Term::Variable(register) => {
                axes.push((register, axis));
                axis.least
            }
        });
        let address = match table.dense_cell(&least.collect::<Args>()) {
            None => Address::Hashed,
            Some(cell) if axes.is_empty() || cell == NOWHERE => Address::Fixed(cell),
            Some(cell) => Address::Dense(cell, axes.into()),
        };
        Place {
            address,
            symbol,
            args: args.into(),
        }
    }

    pub(super) fn check(&self, literal: &Literal) -> Check {
        let (terms, truth) = (&literal.terms[..], literal.truth);
        let Some(symbol) = literal.symbol else {
            return Check::Same(terms[0], terms[1], truth);
        };
        match terms.split_at(self.shape.tables[symbol as usize].axes.len()) {
            (args, &[value]) => Check::Is(self.place(symbol, args), value, truth),
            _ => Check::Fact(self.place(symbol, terms), truth),
        }
    }

    /// The literals of a conjunction that come before its first other part, and the rest in order.
    pub(super) fn split(
        &mut self,
        condition: &Condition,
        truth: bool,
    ) -> (Vec<Literal>, Vec<Test>) {
        let (mut parts, mut literals, mut tests) = (Vec::new(), Vec::new(), Vec::new());
        condition.conjuncts(truth, &mut parts);
        for part in parts {
            match self.literal(part) {
                Some(literal) if tests.is_empty() => literals.push(literal),
                _ => tests.push(self.test(part.0, part.1)),
            }
        }
        (literals, tests)
    }

    /// Likewise, but gives every literal first. That is right for a precondition, since a step is
    /// left out alike whether that is false or fails.
    pub(super) fn requirement(&mut self, condition: &Condition) -> (Vec<Literal>, Vec<Test>) {
        let mut parts = Vec::new();
        condition.conjuncts(true, &mut parts);
        let literals = parts
            .iter()
            .filter_map(|&part| self.literal(part))
            .collect();
        parts.retain(|&part| self.shape.literal(part).is_none());
        let tests = parts.into_iter().map(|part| self.test(part.0, part.1));
        (literals, tests.collect())
    }

    fn literal(&self, part: (&Condition, bool)) -> Option<Literal> {
        let mut literal = self.shape.literal(part)?;
        (literal.terms.iter_mut()).for_each(|term| *term = self.term(*term));
        Some(literal)
    }

    pub fn guard(&mut self, condition: &Condition) -> Guard {
        self.conjunction(condition, true)
    }

    fn conjunction(&mut self, condition: &Condition, truth: bool) -> Guard {
        let (literals, tests) = self.split(condition, truth);
        self.guard_of(&literals, tests)
    }

    pub(super) fn guard_of(&self, literals: &[Literal], tests: Vec<Test>) -> Guard {
        Guard {
            checks: literals.iter().map(|it| self.check(it)).collect(),
            tests: tests.into(),
        }
    }

    fn test(&mut self, condition: &Condition, truth: bool) -> Test {
        if let Some(literal) = self.literal((condition, truth)) {
            return Test::Check(self.check(&literal));
        }
        let (test, its_truth) = match (condition, truth) {
            (Condition::Not(inner), _) => return self.test(inner, !truth),
            (Condition::And(_), true) | (Condition::Or(_), false) => {
                return Test::And(self.conjunction(condition, truth));
            }
            (Condition::And(parts) | Condition::Or(parts), _) => {
                return Test::Or(parts.iter().map(|part| self.test(part, truth)).collect());
            }
            (Condition::Any(variables, body) | Condition::All(variables, body), _) => {
                let is_any = matches!(condition, Condition::Any(..));
                let witnesses = self.select(variables, (body, is_any), |_| ()).0;
                (Test::Any(witnesses.into()), is_any)
            }
            (Condition::Fact(atom), _) => (Test::Derived(self.atom(atom)), true),
            (Condition::Is(atom, value), _) => (Test::Is(self.atom(atom), self.term(*value)), true),
            (Condition::Compare(how, left, right), _) => {
                (Test::Compare(*how, self.expr(left), self.expr(right)), true)
            }
            (Condition::Rust(call), _) if call.gives_candidates => {
                (Test::Offered(self.call(call)), true)
            }
            (Condition::Rust(call), _) => (Test::Rust(self.call(call)), true),
            (Condition::Same(..), _) => unreachable!("an equality is a literal"),
        };
        match its_truth == truth {
            true => test,
            false => Test::Not(test.into()),
        }
    }

    /// The bindings of `variables` for which a condition has some truth, and something in their scope.
    pub(super) fn select<T>(
        &mut self,
        variables: &[Variable],
        (condition, truth): (&Condition, bool),
        inner: impl FnOnce(&mut Self) -> T,
    ) -> (Selection, T) {
        let first = self.extents.len() as Register;
        self.within(variables, |this| {
            let wanted: Vec<_> = (first..this.extents.len() as Register).collect();
            let (literals, tests) = this.split(condition, truth);
            let query = this.query((literals, &tests), &wanted, &wanted);
            let filter = this.guard_of(&[], tests);
            (Selection { query, filter }, inner(this))
        })
    }

    /// A join that binds `wanted`. Its literals may mention any of the `unbound` registers, and one
    /// that still has such a register when no fact is left to bind it is dropped. Of the
    /// `tests` that will follow, it uses those that list candidates.
    pub(super) fn query(
        &self,
        (mut literals, tests): (Vec<Literal>, &[Test]),
        wanted: &[Register],
        unbound: &[Register],
    ) -> Query {
        let (mut unbound, mut stages, mut settled) = (unbound.to_vec(), Vec::new(), 0);
        loop {
            let is_bound = |it: &mut Literal| it.registers().all(|at| !unbound.contains(&at));
            let ready = literals.extract_if(.., is_bound);
            stages.extend(ready.map(|literal| Stage::Check(self.check(&literal))));
            let next = wanted.iter().copied().find(|at| unbound.contains(at));
            let fan_outs = (literals.iter().enumerate())
                .filter_map(|(at, literal)| Some((at, self.fan_out(literal, &unbound)?)));
            let best = fan_outs.min_by(|a, b| a.1.total_cmp(&b.1));
            let open = unbound.iter().filter(|at| wanted.contains(at)).count();
            let offer = tests.iter().find_map(|test| match test {
                Test::Offered(call) => Some(call).filter(|call| {
                    let (listed, inputs) = call.listing();
                    unbound.contains(&listed) && !inputs.iter().any(|at| unbound.contains(at))
                }),
                _ => None,
            });
            stages.push(match (best, next) {
                _ if let Some(call) = offer.filter(|_| best.is_none_or(|it| it.1 > 0.0)) => {
                    unbound.retain(|&other| other != call.listing().0);
                    Stage::Offered(call.clone())
                }
                (Some((at, _)), _) => self.stage(&literals.remove(at), &mut unbound),
                (None, Some(register)) => {
                    unbound.retain(|&other| other != register);
                    Stage::Every(register, self.extents[register as usize])
                }
                (None, None) => break,
            });
            if open > 0 {
                settled = stages.len();
            }
        }
        Query {
            stages: stages.into(),
            wanted: wanted.into(),
            settled,
        }
    }

    /// About how many matches a literal has for one binding, if it can bind anything.
    fn fan_out(&self, literal: &Literal, unbound: &[Register]) -> Option<f64> {
        let is_known = |term: &Term| !matches!(term, Term::Variable(at) if unbound.contains(at));
        literal.truth.then_some(())?;
        let Some(symbol) = literal.symbol else {
            return literal.terms.iter().any(is_known).then_some(0.0);
        };
        let types = &self.instance.domain.symbol(symbol).params;
        if literal.terms[..types.len()].iter().all(is_known) {
            return Some(0.0);
        }
        let known = types.iter().zip(&literal.terms).filter(|it| is_known(it.1));
        let sizes = known.map(|(&ty, _)| self.instance.members[ty as usize].len().max(2) as f64);
        // A relation that is empty at the start may fill up.
        Some((self.shape.counts[symbol as usize] + 1) as f64 / sizes.product::<f64>())
    }

    fn stage(&self, literal: &Literal, unbound: &mut Vec<Register>) -> Stage {
        let is_known = |term: &Term| !matches!(term, Term::Variable(at) if unbound.contains(at));
        let known = literal.terms.iter().copied().enumerate();
        let mut known: Vec<_> = known.filter(|(_, term)| is_known(term)).collect();
        let mut matched = |term: Term, ty: Option<TypeId>| match term {
            Term::Variable(register) if unbound.contains(&register) => {
                unbound.retain(|&other| other != register);
                let extent = self.extents[register as usize];
                let is_sure = ty.is_some_and(|ty| extent == Extent::Objects(ty));
                Match::Bind(register, (!is_sure).then_some(extent))
            }
            _ => Match::Equal(term),
        };
        let Some(symbol) = literal.symbol else {
            let (at, from) = known[0];
            return Stage::Copy(from, matched(literal.terms[1 - at], None));
        };
        let types = &self.instance.domain.symbol(symbol).params;
        let (terms, value) = literal.terms.split_at(types.len());
        known.retain(|&(at, _)| at < terms.len());
        if known.len() == terms.len() {
            return Stage::Read(self.place(symbol, terms), matched(value[0], None));
        }
        let args = terms.iter().zip(types);
        Stage::Scan {
            symbol,
            known: known.into(),
            args: args.map(|(&term, &ty)| matched(term, Some(ty))).collect(),
            value: value.first().map(|&value| matched(value, None)),
        }
    }

    fn call(&self, call: &RustCall) -> Call {
        Call {
            block: call.block,
            args: call.args.iter().map(|&slot| self.register(slot)).collect(),
        }
    }

    pub(super) fn expr(&mut self, number: &Number) -> Expr {
        match number {
            Number::Constant(value) => Expr::Constant(*value),
            Number::Real(value) => Expr::Constant(value.word()),
            Number::Variable { slot, first } => Expr::Variable(self.register(*slot), *first),
            Number::State(atom) => Expr::State(self.atom(atom)),
            Number::Binary(operation, left, right) => {
                Expr::Binary(*operation, [self.expr(left), self.expr(right)].into())
            }
            Number::Abs(inner) => Expr::Abs(self.expr(inner).into()),
            Number::Unary(function, inner) => Expr::Unary(*function, self.expr(inner).into()),
            Number::Sum(variables, filter, term) => Expr::Sum {
                over: (self.select(variables, (filter, true), |this| this.expr(term))).into(),
                is_real: term.is_real(&self.instance.domain),
            },
            Number::Rust(call) => Expr::Rust {
                call: self.call(call),
                is_real: call.gives_real,
            },
        }
    }

    fn writes<'e>(&mut self, effects: impl IntoIterator<Item = &'e Effect>) -> Box<[Write]> {
        let write = |effect: &Effect| match effect {
            Effect::Add(atom) => Write::Truth(self.atom(atom), true),
            Effect::Delete(atom) => Write::Truth(self.atom(atom), false),
            Effect::Assign(atom, value) => Write::Assign(self.atom(atom), self.term(*value)),
            Effect::Update(atom, how, by) => Write::Update(self.atom(atom), *how, self.expr(by)),
            Effect::If(condition, then, otherwise) => Write::If(
                self.guard(condition),
                self.writes(&then[..]),
                self.writes(&otherwise[..]),
            ),
            Effect::For(variables, body) => {
                let always = Condition::TRUE;
                let (filter, body) = match &body[..] {
                    [Effect::If(filter, then, otherwise)] if otherwise.is_empty() => (filter, then),
                    _ => (&always, body),
                };
                let (each, body) =
                    self.select(variables, (filter, true), |this| this.writes(&body[..]));
                Write::For(each, body)
            }
        };
        effects.into_iter().map(write).collect()
    }

    pub(super) fn action(&mut self, operator: &Operator, constraints: Box<[u32]>) -> Action {
        self.within(&operator.params, |this| {
            let (mut deletes, mut adds, mut others) = (Vec::new(), Vec::new(), Vec::new());
            for effect in &operator.effects {
                match effect {
                    Effect::Delete(atom) => deletes.push(this.atom(atom)),
                    Effect::Add(atom) => adds.push(this.atom(atom)),
                    other => others.push(other),
                }
            }
            let symbol = |effect: &Effect| match effect {
                Effect::Assign(atom, _) | Effect::Update(atom, ..) => Some(atom.symbol),
                _ => None,
            };
            let may_clash = others.iter().enumerate().any(|(at, effect)| {
                symbol(effect).is_none()
                    || others[..at].iter().any(|it| symbol(it) == symbol(effect))
            });
            let (literals, tests) = this.requirement(&operator.pre);
            Action {
                pre: this.guard_of(&literals, tests),
                cost: this.expr(&operator.cost),
                deletes: deletes.into(),
                adds: adds.into(),
                writes: this.writes(others),
                may_clash,
                constraints,
            }
        })
    }
}
