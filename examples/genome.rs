//! How few reversals turn a cabbage into a turnip?
//!
//! The mitochondria of the two plants have nearly the same genes, in a different order (Palmer and
//! Herbon, 1988). A genome changes when a stretch of it breaks off and is put back the other way
//! round, so the fewest reversals between two genomes measures how far apart they are.
//!
//! A gene is a number whose sign is its direction. All of a step's effects read the state before
//! it, so one loop can reverse a stretch in place.

use search_core::prelude::*;

ops! {
    pub mod genome {
        type Site = usize;

        state {
            gene(Site): i64;
        }

        op reverse(first: Site, last: Site) {
            pre: { first <= last };
            for site: Site, mirror: Site if { (first..=last).contains(&site) && site + mirror == first + last } {
                set: gene(site) = -gene(mirror);
            }
        }
    }
}

problem! {
    pub struct Descent(from: &[i64], to: &[i64]) for genome {
        objects { Site: 0..from.len(); }
        init: for (site, value) in from.iter().enumerate() { gene(site) = value };
        goal: for (site, value) in to.iter().enumerate() { gene(site) == value };
    }
}

const CABBAGE: [i64; 5] = [1, -5, 4, -3, 2];
const TURNIP: [i64; 5] = [1, 2, 3, 4, 5];

/// Each gene as an arrow: `=1=> <=5=`.
fn picture(problem: &Descent, state: &State) -> String {
    let genes = (0..).map_while(|site| problem.value(state, genome::gene(site)));
    let arrows = genes.map(|gene| {
        if gene > 0 {
            format!("={gene}=>")
        } else {
            format!("<={}=", -gene)
        }
    });
    arrows.collect::<Vec<_>>().join(" ")
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let problem = Descent::new(&CABBAGE, &TURNIP)?;
    let plan = problem.solve()?;
    println!("cabbage  {}", picture(&problem, &problem.start()));
    for (number, (_, &genome::Action::Reverse { first, last }, after)) in (1..).zip(plan.steps()) {
        println!(
            "         {}{}",
            " ".repeat(5 * first),
            "^".repeat(5 * (last - first) + 4)
        );
        println!(
            "{:8} {}",
            if number == plan.len() { "turnip" } else { "" },
            picture(&problem, after)
        );
    }
    println!("{} reversals, and no fewer will do.", plan.len());
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn three_reversals_part_the_cabbage_from_the_turnip() {
        let plan = Descent::new(&CABBAGE, &TURNIP).unwrap().solve().unwrap();
        assert_eq!(plan.cost(), 3);

        let mut genes = CABBAGE;
        for &genome::Action::Reverse { first, last } in plan.actions() {
            genes[first..=last].reverse();
            genes[first..=last]
                .iter_mut()
                .for_each(|gene| *gene = -*gene);
        }
        assert_eq!(genes, TURNIP);
    }
}
