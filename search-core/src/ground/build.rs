//! Builds the ground operators, constraints and rules, once every atom is known.

use super::binder::{Binder, Context};
use super::knowledge::{Known, with_value};
use super::meter::{Halt, Meter};
use super::tuples::key;
use super::{Need, ProblemError, Reader};
use crate::model::{Condition, Effect, Operator, Update};
use crate::task::{Draft, Expr, FactId, Guard, Lists, Parts, Read, Rule, Test, When, Write};

pub(super) struct Builder<'a> {
    cx: Context<'a>,
    binder: &'a mut Binder,
    pub parts: Parts,
    pub needs: Vec<Need>,
    /// The derived variables that something reads, by either fact. Only these get rules.
    demanded: Vec<FactId>,
    /// The writes so far under the latest condition.
    conditional: Vec<Write>,
}

impl<'a> Builder<'a> {
    pub fn new(cx: Context<'a>, binder: &'a mut Binder) -> Self {
        Self {
            cx,
            binder,
            parts: Parts::default(),
            needs: Vec::new(),
            demanded: Vec::new(),
            conditional: Vec::new(),
        }
    }

    fn note_needs(&mut self, reader: Reader) {
        self.needs.extend(
            self.binder
                .unstated
                .drain(..)
                .map(|atom| Need { atom, reader }),
        );
    }

    fn demand(&mut self, reads: impl FnOnce(&mut dyn FnMut(Read))) {
        let knowledge = self.cx.knowledge;
        if knowledge.instance.domain.rules.is_empty() {
            return;
        }
        reads(&mut |read| match read {
            Read::Needs(fact) | Read::Variable(fact) if knowledge.vars.var_of(fact).derived => {
                self.demanded.push(fact)
            }
            _ => {}
        });
    }

    /// Builds an operator for each step that can apply, and gives those steps.
    pub fn operators(&mut self, steps: &Lists<u32>) -> Result<Lists<u32>, ProblemError> {
        let Context { knowledge, meter } = self.cx;
        let mut kept = Lists::with_capacity(steps.len(), steps.items().len());
        let mut draft = Draft::default();
        for step in steps.iter() {
            let operator = &knowledge.instance.domain.operators[step[0] as usize];
            self.binder.bind(&step[1..]);
            if self
                .draft(operator, &mut draft)
                .map_err(|halt| halt.within("the operator", &operator.name))?
            {
                self.demand(|visit| draft.for_each_read(visit));
                let op = self.parts.ops.push(&mut draft, &knowledge.vars);
                self.note_needs(Reader::Step(op));
                kept.push(step.iter().copied());
                meter.set_table_bytes(
                    knowledge.bytes() + 2 * steps.bytes() + self.parts.ops.bytes(),
                );
            }
        }
        Ok(kept)
    }

    fn draft(&mut self, operator: &Operator, draft: &mut Draft) -> Result<bool, Halt> {
        let cx = self.cx;
        cx.meter.tick()?;
        if !self.guard(&operator.pre, &mut draft.pre)? {
            return Ok(false);
        }
        draft.cost = self.binder.number(cx, &operator.cost)?;
        let (mut epoch, conditional) = (None, &mut self.conditional);
        let end_when = |whens: &mut Vec<When>, writes: &mut Vec<Write>| {
            if let Some(when) = whens.last_mut() {
                when.writes = writes.drain(..).collect();
            }
        };
        self.binder
            .effects(cx, &operator.effects, &mut |binder, effect| {
                if binder.guards.is_empty() {
                    return write(cx, binder, effect, &mut draft.writes);
                }
                if epoch.replace(binder.guard_epoch) != Some(binder.guard_epoch) {
                    end_when(&mut draft.whens, conditional);
                    draft.whens.push(When {
                        test: Test::junction(true, binder.guards.iter().cloned()),
                        writes: Box::default(),
                    });
                    cx.meter
                        .add_formula_bytes(size_of::<When>() + 2 * size_of::<Write>());
                }
                write(cx, binder, effect, conditional)
            })?;
        end_when(&mut draft.whens, conditional);
        draft
            .whens
            .retain(|when| !when.writes.is_empty() || when.test.can_fail());
        Ok(true)
    }

    /// Grounds a precondition or goal, and says whether it can hold.
    fn guard(&mut self, condition: &Condition, guard: &mut Guard) -> Result<bool, Halt> {
        if !self.binder.requirement(self.cx, condition)? {
            self.binder.parts.push(Test::FALSE);
        }
        guard.assign(self.binder.parts.drain(..), &self.cx.knowledge.vars);
        Ok(guard.rest != Test::FALSE)
    }

    /// Grounds a goal, and gives what it reads that the problem does not give.
    pub fn goal(&mut self, condition: &Condition) -> Result<(Guard, Vec<Need>), ProblemError> {
        let mut guard = Guard::TRUE;
        self.binder.bind(&[]);
        let name = &self.cx.knowledge.instance.name;
        self.guard(condition, &mut guard)
            .map_err(|halt| halt.within("the goal of", name))?;
        self.demand(|visit| guard.for_each_read(visit));
        let needs = self.binder.unstated.drain(..).map(|atom| Need {
            atom,
            reader: Reader::Goal,
        });
        Ok((guard, needs.collect()))
    }

    /// Builds the violations that can arise, and gives each one's constraint and arguments.
    pub fn constraints(&mut self) -> Result<Lists<u32>, ProblemError> {
        let cx = self.cx;
        let mut names = Lists::default();
        for (constraint, index) in cx.knowledge.instance.domain.constraints.iter().zip(0..) {
            self.binder.bind(&[]);
            let (violations, needs) = (&mut self.parts.violations, &mut self.needs);
            let mut visit = |binder: &mut Binder| {
                let violation = binder.test(cx, &constraint.body, true)?;
                let unstated = binder.unstated.drain(..);
                needs.extend(unstated.map(|atom| Need {
                    atom,
                    reader: Reader::Constraint(index),
                }));
                if violation != Test::FALSE {
                    names.push(key(index, &binder.binding));
                    violations.push(violation);
                }
                Meter::keep(violations.len()).map(|()| false)
            };
            let outcome = self.binder.for_bindings(
                cx,
                &constraint.params,
                (&constraint.body, true),
                &mut visit,
            );
            outcome.map_err(|halt| halt.within("the constraint", &constraint.name))?;
        }
        let violations = std::mem::take(&mut self.parts.violations);
        self.demand(|visit| {
            violations
                .iter()
                .for_each(|violation| violation.for_each_read(visit))
        });
        self.parts.violations = violations;
        Ok(names)
    }

    /// Builds the rules of the derived facts that were read, and of those that these read.
    pub fn rules(&mut self, var_atoms: &[u32], strata: &[u32]) -> Result<(), ProblemError> {
        let cx = self.cx;
        let (instance, vars) = (&cx.knowledge.instance, &cx.knowledge.vars);
        let domain = &instance.domain;
        let mut built = vec![false; vars.vars.len()];
        while let Some(fact) = self.demanded.pop() {
            let var = vars.var_id(fact) as usize;
            if std::mem::replace(&mut built[var], true) {
                continue;
            }
            let atom = &cx.knowledge.atoms.lists[var_atoms[var]];
            let symbol = atom[0];
            self.binder.bind(&[]);
            let body = self.binder.definition(cx, atom, true);
            let body =
                body.map_err(|halt| halt.within("the derived fact", &domain.symbol(symbol).name))?;
            self.note_needs(Reader::Rule(symbol));
            self.demand(|visit| body.for_each_read(visit));
            let head = vars.vars[var].first + 1;
            self.parts.rules.push(Rule {
                head,
                body,
                stratum: strata[symbol as usize],
            });
        }
        Ok(())
    }

    /// Whether every derived variable that was read has a field, and so a rule, already.
    pub fn demands_are_met(&self) -> bool {
        self.demanded
            .iter()
            .all(|&fact| self.cx.knowledge.vars.var_of(fact).field.mask != 0)
    }
}

fn write(
    cx: Context,
    binder: &mut Binder,
    effect: &Effect,
    writes: &mut Vec<Write>,
) -> Result<(), Halt> {
    let fact = |atom: &[u32]| match cx.knowledge.get(atom) {
        Some(Known::Fact(fact)) => Some(fact),
        _ => None,
    };
    let reached = "exploring found whatever a step can write";
    match effect {
        Effect::Add(atom) => writes.push(Write::Add(fact(&binder.key(atom)).expect(reached))),
        Effect::Delete(atom) => {
            writes.extend(fact(&binder.key(atom)).map(|fact| Write::Delete(fact - 1)))
        }
        &Effect::Assign(ref atom, value) => {
            let assignment = with_value(&binder.key(atom), binder.object(value));
            writes.push(Write::Assign(fact(&assignment).expect(reached)));
        }
        &Effect::Update(ref atom, update, ref amount) => {
            let Some(Known::Number { word, given }) = cx.knowledge.get(&binder.key(atom)) else {
                unreachable!("{reached}");
            };
            if update == Update::Set {
                writes.extend(given.map(Write::Add));
            } else {
                // The old value is read, so it must have been given.
                let _: Expr = binder.state_number(cx, atom);
            }
            writes.push(Write::Update(word, update, binder.number(cx, amount)?));
        }
        Effect::If(..) | Effect::For(..) => {}
    }
    Meter::keep(writes.len())
}
