//! The shortest machine code that multiplies by a constant, with only shifts, adds and subtracts.
//!
//! Compilers do this for processors whose multiplier is slow or missing. Each register holds some
//! multiple of the input x, so a state is just those factors, an instruction is an operator, and
//! an optimal plan is a program that no shorter one can match.

use machine::{Action, Register};
use search_core::prelude::*;

ops! {
    pub mod machine {
        enum Register { R0, R1 }

        state {
            factor(Register): i64;
        }

        op add(to: Register) {
            set: factor(to) = factor(R0) + factor(R1);
        }

        op subtract(to: Register, left: Register, right: Register) {
            pre: left != right;
            set: factor(to) = factor(left) - factor(right);
        }

        op shift(to: Register, from: Register, bits: 1..=4) {
            set: factor(to) = factor(from) * { 1 << bits };
        }
    }
}

problem! {
    pub struct Multiply(constant: i64) for machine {
        init: factor(R0) = 1, factor(R1) = 0;
        goal: factor(R0) == constant;
    }
}

fn assembly(instruction: Action) -> String {
    match instruction {
        Action::Add { to } => format!("{to:?} = R0 + R1"),
        Action::Subtract { to, left, right } => format!("{to:?} = {left:?} - {right:?}"),
        Action::Shift { to, from, bits } => format!("{to:?} = {from:?} << {bits}"),
    }
}

fn picture(problem: &Multiply, state: &State) -> String {
    let factor = |register| {
        problem
            .value(state, machine::factor(register))
            .unwrap_or_default()
    };
    Register::ALL
        .map(|register| format!("{register:?} [{:>4}x]", factor(register)))
        .join("  ")
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    for constant in [7, 10, 45, 106] {
        let problem = Multiply::new(constant)?;
        let program = problem.solve()?;
        println!(
            "{:17}{}",
            format!("x * {constant}:"),
            picture(&problem, &problem.start())
        );
        for (_, &instruction, after) in program.steps() {
            println!("  {:15}{}", assembly(instruction), picture(&problem, after));
        }
        println!();
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::collections::HashSet;

    /// Tries every program, shortest first.
    fn fewest_instructions(constant: i64) -> u64 {
        let (mut registers, mut length) = (HashSet::from([(1, 0)]), 0);
        while registers.iter().all(|&(r0, _)| r0 != constant) {
            let next = |&(r0, r1): &(i64, i64)| {
                let results = (1..=4)
                    .flat_map(move |bits| [r0 << bits, r1 << bits])
                    .chain([r0 + r1, r0 - r1, r1 - r0]);
                results.flat_map(move |result| [(result, r1), (r0, result)])
            };
            (registers, length) = (registers.iter().flat_map(next).collect(), length + 1);
        }
        length
    }

    #[test]
    fn no_program_is_shorter() {
        let length = |constant| Multiply::new(constant).unwrap().solve().unwrap().cost();
        assert_eq!([7, 10, 45].map(length), [2, 3, 4]);
        for constant in [-3, 0, 1, 11, 23, 106] {
            assert_eq!(
                length(constant),
                fewest_instructions(constant),
                "{constant}"
            );
        }
    }
}
