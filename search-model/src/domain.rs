//! What `ops!` declares.

use super::{CompoundTask, Condition, Costs, Effect, Number, Real, SymbolId, Timing, TypeId};

/// The types, state and operators that a family of problems shares.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Domain {
    /// The name of the module or PDDL domain.
    pub name: String,
    /// The name of each object type.
    pub types: Vec<String>,
    /// The state declarations and derived facts.
    pub symbols: Vec<Symbol>,
    /// The operators.
    pub operators: Vec<Operator>,
    /// The tasks, with their methods.
    pub tasks: Vec<CompoundTask>,
    /// The definitions of the derived facts.
    pub rules: Vec<Rule>,
    /// The `never` constraints.
    pub constraints: Vec<Constraint>,
    /// What a missing value or a clash of writes means.
    pub semantics: Semantics,
    /// What the operators' costs are counted in.
    pub costs: Costs,
    /// Why the costs do not stand for a PDDL task's metric, if they do not. Every step then costs
    /// 1, and the planners that promise the best plan refuse the task in these words.
    pub unpriced_metric: Option<String>,
    /// What a schedule pays for each unit of its makespan, if not 1. A PDDL metric can say so.
    pub makespan_weight: Option<Real>,
}

impl Domain {
    /// A domain that declares nothing yet.
    ///
    /// ```
    /// # use search_core::model::*;
    /// let mut lamp = Domain::new("lamp");
    /// lamp.symbols.push(Symbol::new("lit", vec![], SymbolKind::Fact));
    /// ```
    pub fn new(name: impl Into<String>) -> Self {
        Self {
            name: name.into(),
            ..Self::default()
        }
    }

    /// The declaration that `id` stands for.
    ///
    /// # Panics
    /// If there is none.
    #[inline]
    pub fn symbol(&self, id: SymbolId) -> &Symbol {
        &self.symbols[id as usize]
    }

    /// Whether its semantics are [PDDL's](Semantics::Pddl).
    #[doc(hidden)]
    #[inline]
    pub fn follows_pddl(&self) -> bool {
        self.semantics == Semantics::Pddl
    }

    /// For each symbol, whether some operator's effects write it.
    #[doc(hidden)]
    pub fn written_symbols(&self) -> Vec<bool> {
        let mut written = vec![false; self.symbols.len()];
        let mut effects: Vec<_> = self
            .operators
            .iter()
            .flat_map(Operator::all_effects)
            .collect();
        while let Some(effect) = effects.pop() {
            match effect {
                Effect::Add(atom)
                | Effect::Delete(atom)
                | Effect::Assign(atom, _)
                | Effect::Update(atom, ..) => written[atom.symbol as usize] = true,
                Effect::If(_, then, otherwise) => effects.extend(then.iter().chain(otherwise)),
                Effect::For(_, body) => effects.extend(body),
            }
        }
        written
    }
}

/// What it means when a number has no value, or a step's writes disagree.
///
/// ```
/// # use search_core::model::*;
/// assert_eq!(Domain::new("lamp").semantics, Semantics::Strict);
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Semantics {
    /// Either is an error, as in the macros.
    #[default]
    Strict,
    /// A comparison that reads such a number is false, and such a step is inapplicable.
    Pddl,
}

/// A state declaration, such as `on(Block, Block)` or `fuel: i64`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Symbol {
    /// Its name.
    pub name: String,
    /// The type of each argument.
    pub params: Vec<TypeId>,
    /// What it holds.
    pub kind: SymbolKind,
    /// How many units of a [`SymbolKind::Number`] make 1. A PDDL function with decimal values is
    /// counted in such units, and messages divide by this.
    pub scale: i64,
    /// The domain's formulas were worked out from its values at the start, as for a PDDL divisor or
    /// a metric's weight. So those cannot be edited.
    pub is_fixed: bool,
}

impl Symbol {
    /// A declaration.
    ///
    /// ```
    /// # use search_core::model::*;
    /// let fuel = Symbol::new("fuel", vec![], SymbolKind::Number);
    /// ```
    pub fn new(name: impl Into<String>, params: Vec<TypeId>, kind: SymbolKind) -> Self {
        Self {
            name: name.into(),
            params,
            kind,
            scale: 1,
            is_fixed: false,
        }
    }
}

/// What a [`Symbol`] holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum SymbolKind {
    /// True or false; false unless stated.
    Fact,
    /// A fact that [`Rule`]s compute and nothing writes.
    Derived,
    /// An `i64`.
    Number,
    /// A finite `f64`.
    Real,
    /// One object of this type.
    Object(TypeId),
}

impl SymbolKind {
    /// Whether it is an `i64` or an `f64`.
    #[inline]
    pub fn is_number(self) -> bool {
        matches!(self, Self::Number | Self::Real)
    }
}

/// A parameter or a quantified variable.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Variable {
    /// Its name, without PDDL's `?`.
    pub name: String,
    /// What it ranges over.
    pub extent: Extent,
}

impl Variable {
    /// A variable over `extent`.
    ///
    /// ```
    /// # use search_core::model::*;
    /// let die = Variable::new("die", Extent::Integers { first: 1, count: 6 });
    /// ```
    pub fn new(name: impl Into<String>, extent: Extent) -> Self {
        Self {
            name: name.into(),
            extent,
        }
    }
}

/// What a [`Variable`] ranges over.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Extent {
    /// The objects of a type. The variable is bound to an object's id.
    Objects(TypeId),
    /// Consecutive integers. The variable is bound to an offset from the first.
    Integers {
        /// The least of them.
        first: i64,
        /// How many there are.
        count: u32,
    },
}

/// An action schema.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Operator {
    /// Its name.
    pub name: String,
    /// Its parameters.
    pub params: Vec<Variable>,
    /// What must hold before the step.
    pub pre: Condition,
    /// What the step changes. Every effect reads the state before the step.
    pub effects: Vec<Effect>,
    /// Read before the step, and of the kind that [`Domain::costs`] says. A negative cost is an error.
    pub cost: Number,
    /// Whether the cost is the user's own. If not, a schedule pays nothing for the step.
    pub is_cost_written: bool,
    /// Its duration and other timed clauses, which [`timed`](Self::timed) sets.
    pub timing: Option<Box<Timing>>,
}

impl Operator {
    /// An operator whose effects are instantaneous.
    ///
    /// ```
    /// # use search_core::model::*;
    /// let light = vec![Effect::Add(Atom { symbol: 0, args: vec![] })];
    /// let switch_on = Operator::new("switch_on", vec![], Condition::TRUE, light, Number::Constant(1));
    /// ```
    pub fn new(
        name: impl Into<String>,
        params: Vec<Variable>,
        pre: Condition,
        effects: Vec<Effect>,
        cost: Number,
    ) -> Self {
        Self {
            name: name.into(),
            params,
            pre,
            effects,
            cost,
            is_cost_written: true,
            timing: None,
        }
    }
}

/// One way for a derived fact to hold. Derived facts are the least fixpoint of their rules.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Rule {
    /// The derived fact, whose arguments are exactly `params`.
    pub symbol: SymbolId,
    /// Its parameters, which range over objects.
    pub params: Vec<Variable>,
    /// When it holds.
    pub body: Condition,
}

impl Rule {
    /// A rule that derives `symbol` wherever `body` holds.
    ///
    /// ```
    /// # use search_core::model::*;
    /// let dark = Rule::new(1, vec![], !Condition::Fact(Atom { symbol: 0, args: vec![] }));
    /// ```
    pub fn new(symbol: SymbolId, params: Vec<Variable>, body: Condition) -> Self {
        Self {
            symbol,
            params,
            body,
        }
    }
}

/// A `never`. Each binding of the parameters that satisfies the body is one violation.
///
/// A step may neither cause a violation nor worsen one that is
/// there, and a goal state has none.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Constraint {
    /// Its name.
    pub name: String,
    /// Its parameters.
    pub params: Vec<Variable>,
    /// What must not hold.
    pub body: Condition,
}

impl Constraint {
    /// A constraint that forbids `body`.
    ///
    /// ```
    /// # use search_core::model::*;
    /// let glare = Constraint::new("glare", vec![], Condition::Fact(Atom { symbol: 0, args: vec![] }));
    /// ```
    pub fn new(name: impl Into<String>, params: Vec<Variable>, body: Condition) -> Self {
        Self {
            name: name.into(),
            params,
            body,
        }
    }
}
