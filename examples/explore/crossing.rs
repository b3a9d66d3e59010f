//! The river puzzle: a man ferries a fox, a chicken and grain, at most one at a time.

use search_core::prelude::*;

ops! {
    pub mod river {
        enum Bank { Left, Right }
        enum Cargo { Fox, Chicken, Grain }

        state {
            man_at(Bank);
            at(Cargo, Bank);
            eats(Cargo, Cargo);
        }

        never left_alone(a: Cargo, b: Cargo, bank: Bank):
            eats(a, b), at(a, bank), at(b, bank), !man_at(bank);

        op row(from: Bank, to: Bank) {
            pre: man_at(from), from != to;
            add: man_at(to);
            del: man_at(from);
        }

        op carry(cargo: Cargo, from: Bank, to: Bank) {
            pre: man_at(from), at(cargo, from), from != to;
            add: man_at(to), at(cargo, to);
            del: man_at(from), at(cargo, from);
        }
    }
}

problem! {
    pub struct Crossing for river {
        init: eats(Fox, Chicken), eats(Chicken, Grain), man_at(Left),
              for cargo in Cargo::ALL { at(cargo, Left) };
        goal: for cargo in Cargo::ALL { at(cargo, Right) };
    }
}
