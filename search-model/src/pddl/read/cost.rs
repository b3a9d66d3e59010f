//! Turns the metric, and the effects that change it, into each operator's cost.

use super::init::Start;
use super::metric::Weights;
use super::ratio::Ratio;
use super::symbols::TOTAL_COST;
use super::unrolling::{any_update, list_updates};
use crate::{
    Arithmetic, Atom, Condition, Domain, Effect, Number, ObjectId, Symbol, SymbolId, SymbolKind,
    Term, Update,
};

/// What a domain is used with. Without a problem, it is all empty.
pub(super) struct Setting<'a> {
    pub(super) members: &'a [Vec<ObjectId>],
    pub(super) start: &'a mut Start,
    pub(super) goal: &'a Condition,
    /// A metric that has to be evaluated in the last state.
    pub(super) unpriced: Option<&'a Number>,
}

impl Weights {
    /// Why no cost says what some step adds to the metric, if that is so.
    pub(super) fn obstacle(&self, domain: &Domain) -> Option<String> {
        let changing = domain.changing_symbols();
        domain.operators.iter().find_map(|operator| {
            let (name, mut updates) = (&operator.name, Vec::new());
            list_updates(&operator.effects, &mut updates);
            updates.into_iter().find_map(|(target, update, amount)| {
                let weights = self.of_numbers.get(&target)?.values();
                let mut signs = weights.map(|weight| weight.numerator.signum());
                let gain = match update {
                    Update::Set if signs.any(|sign| sign != 0) => {
                        return Some(format!("`{name}` assigns or scales a function in it"));
                    }
                    Update::Decrease => 1,
                    _ => -1,
                };
                // An amount that never changes may be negative itself, or be made up for by another.
                let mut varies = false;
                amount.for_each_read(&mut |symbol, _| varies |= changing[symbol as usize]);
                (varies && signs.any(|sign| sign == gain)).then(|| improvable_by(name))
            })
        })
    }

    /// Sets the operators' costs. The running totals then leave the state, unless something reads
    /// them: they would make every state a new one.
    pub(super) fn charge(&self, domain: &mut Domain, setting: Setting<'_>) {
        let idle = self.idle_totals(domain, &setting);
        for operator in &mut domain.operators {
            let base = (self.per_step != Ratio::ZERO).then(|| self.per_step.into());
            let parts = base.into_iter().chain(self.price(&operator.effects, &idle));
            let cost = Number::balanced(Arithmetic::Add, parts.collect());
            operator.cost = cost.unwrap_or(Number::Constant(0));
            drop_updates(&mut operator.effects, &idle);
        }
        setting.start.forget(&idle);
        let is_kept_total = |(id, symbol): &(SymbolId, &Symbol)| {
            is_total_cost(symbol) && symbol.params.is_empty() && !idle[*id as usize]
        };
        // Files often leave out that `total-cost` starts at 0.
        if setting.unpriced.is_some()
            && let Some((total, _)) = (0..).zip(&domain.symbols).find(is_kept_total)
        {
            setting.start.default_to_zero(total);
        }
    }

    /// For each symbol, whether it is a total that nothing reads.
    fn idle_totals(&self, domain: &Domain, setting: &Setting<'_>) -> Vec<bool> {
        // A step cannot increase a function that lacks a value, so such a one has to stay.
        let has_every_value = |id, symbol: &Symbol| {
            let sizes = (symbol.params.iter()).map(|&ty| setting.members[ty as usize].len());
            let given = || (setting.start.numbers()).filter(|(atom, _)| atom.symbol == id);
            symbol.params.is_empty() || given().count() == sizes.fold(1, usize::saturating_mul)
        };
        let is_total = |(id, symbol)| {
            is_total_cost(symbol)
                || self.of_numbers.contains_key(&id) && has_every_value(id, symbol)
        };
        let mut idle: Vec<bool> = (0..).zip(&domain.symbols).map(is_total).collect();
        for operator in &domain.operators {
            any_update(&operator.effects, 0, &mut |target, update, _| {
                let is_sum = update != Update::Set || is_total_cost(domain.symbol(target.symbol));
                idle[target.symbol as usize] &= is_sum;
                false
            });
        }
        let read = &mut |symbol: SymbolId, _| idle[symbol as usize] = false;
        setting.goal.for_each_read(read);
        setting
            .unpriced
            .inspect(|metric| metric.for_each_read(read));
        let methods = domain.tasks.iter().flat_map(|task| &task.methods);
        methods.for_each(|method| method.pre.for_each_read(read));
        domain.rules.iter().for_each(|r| r.body.for_each_read(read));
        for operator in &domain.operators {
            operator.pre.for_each_read(read);
            (operator.timing.iter()).for_each(|timing| timing.duration.for_each_read(read));
            operator
                .effects
                .iter()
                .for_each(|effect| effect.for_each_read(read));
        }
        idle
    }

    /// How much the effects add to the metric, if they touch it. An `idle` total that it leaves out
    /// has the weight 0, since a step still needs the values that it would add.
    pub(super) fn price(&self, effects: &[Effect], idle: &[bool]) -> Option<Number> {
        let parts = effects.iter().filter_map(|effect| match effect {
            Effect::Update(atom, update, amount) => {
                let needs_values =
                    idle[atom.symbol as usize] && !matches!(amount, Number::Constant(_));
                let weight = self.weight(atom, *update);
                Some(
                    match weight.or(needs_values.then_some(Number::Constant(0)))? {
                        Number::Constant(1) => amount.clone(),
                        weight => Number::binary(Arithmetic::Multiply, weight, amount.clone()),
                    },
                )
            }
            Effect::If(condition, body, _) => {
                let price = self.price(body, idle)?.into();
                Some(Number::Sum(Vec::new(), condition.clone().into(), price))
            }
            Effect::For(variables, body) => {
                let price = self.price(body, idle)?.into();
                Some(Number::Sum(
                    variables.clone(),
                    Condition::TRUE.into(),
                    price,
                ))
            }
            _ => None,
        });
        Number::balanced(Arithmetic::Add, parts.collect())
    }

    /// What each unit of an update's amount adds, which may depend on the target's arguments.
    fn weight(&self, target: &Atom, update: Update) -> Option<Number> {
        let cases = self.of_numbers.get(&target.symbol)?.iter();
        let cases = cases.map(|(args, &weight)| {
            let weight = match update {
                Update::Decrease => Number::from(Ratio {
                    numerator: weight.numerator.saturating_neg(),
                    ..weight
                }),
                _ => weight.into(),
            };
            if args.is_empty() {
                return weight;
            }
            let pairs = target.args.iter().zip(args);
            let is_it = pairs.map(|(&term, &object)| Condition::Same(term, Term::Object(object)));
            let is_it = Condition::And(is_it.collect());
            Number::Sum(Vec::new(), is_it.into(), weight.into())
        });
        Number::balanced(Arithmetic::Add, cases.collect())
    }
}

pub(super) fn improvable_by(operator: &str) -> String {
    format!("`{operator}` can improve it")
}

fn is_total_cost(symbol: &Symbol) -> bool {
    symbol.kind == SymbolKind::Number && symbol.name == TOTAL_COST
}

fn drop_updates(effects: &mut Vec<Effect>, idle: &[bool]) {
    effects.retain_mut(|effect| match effect {
        Effect::Update(atom, ..) => !idle[atom.symbol as usize],
        Effect::If(_, body, _) | Effect::For(_, body) => {
            drop_updates(body, idle);
            !body.is_empty()
        }
        _ => true,
    });
}
