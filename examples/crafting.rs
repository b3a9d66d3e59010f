//! A crafting recipe as one recursive task: to get an item, get its ingredients and make it.
//!
//! The recipes are data. The task takes a number, and uses what is in the bag before it makes more.

use search_core::prelude::*;
use workshop::Item::{self, *};

ops! {
    pub mod workshop {
        enum Item { Log, Ore, Plank, Stick, Ingot, Pickaxe }
        state {
            is_raw(Item);
            /// How many of the second item go into a batch of the first.
            needs(Item, Item): i64 = 0;
            batch(Item): i64 = 1;
            bag(Item): i64 = 0;
            /// What has been put aside for a batch that is under way.
            bench(Item): i64 = 0;
        }

        op gather(item: Item) { pre: is_raw(item); set: bag(item) += 1; cost: 3; }
        op put_aside(item: Item) { pre: bag(item) > 0; set: bag(item) -= 1, bench(item) += 1; cost: 0; }
        op craft(item: Item) {
            pre: !is_raw(item), all(part: Item) { bench(part) >= needs(item, part) };
            set: bag(item) += batch(item);
            for part: Item { set: bench(part) -= needs(item, part); }
        }

        /// Puts `n` of an item on the bench.
        task fetch(item: Item, n: i64) {
            method enough { pre: n == 0; }
            method from_the_bag { pre: n > 0, bag(item) > 0; put_aside(item); fetch(item, n - 1); }
            method make_more { pre: n > 0, bag(item) == 0; make(item); fetch(item, n); }
        }
        task make(item: Item) {
            method from_nature { pre: is_raw(item); gather(item); }
            method by_recipe {
                pre: !is_raw(item);
                for part: Item if needs(item, part) > 0 { fetch(part, needs(item, part)); }
                craft(item);
            }
        }
    }
}

/// Each item, how many a batch gives, and what goes into one.
type Recipe = (Item, i64, &'static [(Item, i64)]);

const RECIPES: [Recipe; 4] = [
    (Plank, 4, &[(Log, 1)]),
    (Stick, 4, &[(Plank, 2)]),
    (Ingot, 1, &[(Ore, 1), (Plank, 1)]),
    (Pickaxe, 1, &[(Stick, 2), (Ingot, 3)]),
];

problem! {
    pub struct Order(wanted: Item, ingots: i64) for workshop {
        init: is_raw(Log), is_raw(Ore), bag(Ingot) = ingots,
            for (item, size, parts) in RECIPES {
                batch(item) = size,
                for &(part, amount) in parts { needs(item, part) = amount }
            };
        tasks: make(wanted);
    }
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let order = Order::new(Pickaxe, 2)?;
    let plan = Planner::in_order().run(&order)?;
    println!(
        "{}\n\n{} steps, cost {}",
        order.tree(&plan),
        plan.len(),
        plan.cost()
    );
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::workshop::Action::Gather;
    use super::*;

    #[test]
    fn only_what_is_lacking_is_gathered() {
        for (ingots, logs, ore) in [(0, 2, 3), (2, 1, 1), (3, 1, 0)] {
            let order = Order::new(Pickaxe, ingots).unwrap();
            let plan = Planner::in_order().run(&order).unwrap();
            let gathered = |item| plan.iter().filter(|&&it| it == Gather { item }).count();
            assert_eq!((gathered(Log), gathered(Ore)), (logs, ore));
            assert_eq!(order.value(plan.end(), workshop::bag(Pickaxe)), Some(1));
            assert_eq!(order.solve().unwrap(), plan);
        }
    }
}
