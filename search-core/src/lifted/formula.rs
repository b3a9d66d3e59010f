//! Conditions, numbers and effects, prepared for a [`Store`].

use smallvec::SmallVec;

use super::join::Query;
use super::store::{Axis, CellId, NOWHERE, Store};
use crate::model::{Args, Arithmetic, Comparison, Extent, SymbolId, Term, Unary, Update};

/// A position among the bindings of a frame. Here a [`Term::Variable`] names one.
pub(crate) type Register = u32;

#[inline]
pub(crate) fn object(term: Term, registers: &[u32]) -> u32 {
    match term {
        Term::Variable(register) => registers[register as usize],
        Term::Object(object) => object,
    }
}

/// An atom, with as much of its address as is known in advance.
#[derive(Debug)]
pub(crate) struct Place {
    pub(super) address: Address,
    pub(super) symbol: SymbolId,
    pub(super) args: Box<[Term]>,
}

#[derive(Debug)]
pub(super) enum Address {
    Fixed(CellId),
    Dense(CellId, Box<[(Register, Axis)]>),
    Hashed,
}

impl Place {
    #[inline(always)]
    pub(super) fn find(&self, store: &Store, registers: &[u32]) -> CellId {
        match &self.address {
            Address::Fixed(cell) => *cell,
            Address::Dense(first, axes) => {
                let mut cell = *first;
                for &(register, axis) in axes {
                    match registers[register as usize].wrapping_sub(axis.least) {
                        offset if offset < axis.size => cell += offset * axis.stride,
                        _ => return NOWHERE,
                    }
                }
                cell
            }
            Address::Hashed => self.find_hashed(store, registers),
        }
    }

    fn find_hashed(&self, store: &Store, registers: &[u32]) -> CellId {
        let mut atom = SmallVec::<[u32; 8]>::new();
        atom.push(self.symbol);
        (self.args.iter()).for_each(|&arg| atom.push(object(arg, registers)));
        store.hashed_cell(&atom)
    }

    /// Likewise, but makes a cell for an atom that has none.
    #[inline(always)]
    pub(super) fn make(&self, store: &mut Store, registers: &[u32]) -> CellId {
        match self.find(store, registers) {
            NOWHERE => store.cell_for(self.symbol, &self.bound(registers)),
            cell => cell,
        }
    }

    pub(super) fn bound(&self, registers: &[u32]) -> Args {
        (self.args.iter().map(|&arg| object(arg, registers))).collect()
    }
}

/// A condition that cannot fail, with the truth that is wanted of it.
#[derive(Debug)]
pub(crate) enum Check {
    Fact(Place, bool),
    Is(Place, Term, bool),
    Same(Term, Term, bool),
}

impl Check {
    #[inline(always)]
    pub(super) fn passes(&self, store: &Store, registers: &[u32]) -> bool {
        match self {
            Self::Fact(place, truth) => store.get(place.find(store, registers)).is_some() == *truth,
            Self::Is(place, value, truth) => {
                let held = store.get(place.find(store, registers));
                (held == Some(object(*value, registers).into())) == *truth
            }
            Self::Same(a, b, truth) => (object(*a, registers) == object(*b, registers)) == *truth,
        }
    }
}

/// A conjunction, of which the checks come first.
#[derive(Debug, Default)]
pub(crate) struct Guard {
    pub(super) checks: Box<[Check]>,
    pub(super) tests: Box<[Test]>,
}

impl Guard {
    #[inline]
    pub fn is_trivial(&self) -> bool {
        self.checks.is_empty() && self.tests.is_empty()
    }
}

#[derive(Debug)]
pub(crate) enum Test {
    Check(Check),
    /// An object-valued state that may have no value holds this one.
    Is(Place, Term),
    Derived(Place),
    Compare(Comparison, Expr, Expr),
    Admits(Register, Extent),
    Not(Box<Test>),
    And(Guard),
    Or(Box<[Test]>),
    Any(Box<Selection>),
    Rust(Call),
    /// The last argument is among the block's candidates for the others.
    Offered(Call),
}

/// The bindings that a query gives and a guard then passes.
#[derive(Debug)]
pub(crate) struct Selection {
    pub(super) query: Query,
    pub(super) filter: Guard,
}

#[derive(Clone, Debug)]
pub(crate) struct Call {
    pub(super) block: u32,
    pub(super) args: Box<[Register]>,
}

impl Call {
    /// The variable whose candidates it lists, and the registers that it reads.
    pub(super) fn listing(&self) -> (Register, &[Register]) {
        let (&listed, inputs) = self.args.split_last().expect("it lists some variable");
        (listed, inputs)
    }

    pub(super) fn inputs(&self, registers: &[u32]) -> Args {
        (self.listing().1.iter().map(|&at| registers[at as usize])).collect()
    }
}

#[derive(Debug)]
pub(crate) enum Expr {
    Constant(i64),
    /// A binding, which is an offset from this integer.
    Variable(Register, i64),
    State(Place),
    Binary(Arithmetic, Box<[Expr; 2]>),
    Abs(Box<Expr>),
    Unary(Unary, Box<Expr>),
    Sum {
        over: Box<(Selection, Expr)>,
        is_real: bool,
    },
    Rust {
        call: Call,
        is_real: bool,
    },
}

#[derive(Debug)]
pub(super) enum Write {
    Truth(Place, bool),
    Assign(Place, Term),
    Update(Place, Update, Expr),
    If(Guard, Box<[Write]>, Box<[Write]>),
    For(Selection, Box<[Write]>),
}

/// An operator, whose arguments are its first registers.
#[derive(Debug)]
pub(super) struct Action {
    pub pre: Guard,
    pub cost: Expr,
    pub deletes: Box<[Place]>,
    pub adds: Box<[Place]>,
    /// Its other effects.
    pub writes: Box<[Write]>,
    /// Two of those may give a value to one atom.
    pub may_clash: bool,
    /// The constraints that read what it writes.
    pub constraints: Box<[u32]>,
}
