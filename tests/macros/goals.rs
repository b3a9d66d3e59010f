//! Every form of goal in `problem!`, as the test of a given state.

use search_core::prelude::*;

ops! {
    #[allow(unused)]
    mod shop {
        enum Colour { Red, Green }
        type Item = String;
        type Aisle = usize;
        state {
            sold(Item);
            busy(Aisle);
            price(Item): i64;
            aisle(Item): Aisle;
            colour(Item): Colour;
            basket: Item;
            trolley: Aisle;
            cash: i64;
        }
    }
}

const LIMIT: i64 = 10;

fn twice(n: i64) -> i64 {
    2 * n
}

fn first_word(text: &str) -> &str {
    text.split(' ').next().unwrap()
}

/// Asserts whether each goal holds in one fixed state.
macro_rules! goals {
    ($test:ident $params:tt = $args:tt { $($holds:literal: [$($goal:tt)*])* }) => {
        #[test]
        fn $test() {$({
            problem! {
                struct Shop $params for shop {
                    objects { Item: ["jam", "tea", "pan"]; Aisle: 0..3; }
                    init: sold("jam"), sold("tea"), busy(1), basket = "tea", trolley = 1, cash = 12,
                          price("jam") = 3, price("tea") = 4, price("pan") = 20,
                          aisle("jam") = 1, aisle("tea") = 1, aisle("pan") = 2,
                          colour("jam") = Red, colour("tea") = Green, colour("pan") = Red;
                    goal: $($goal)*;
                }
            }
            let problem = (Shop::new $args).unwrap();
            assert_eq!(problem.is_goal(&problem.start()), $holds, "{}", stringify!($($goal)*));
        })*}
    };
}

goals! { connectives() = () {
    true: []
    true: [sold("jam"), !sold("pan") && (busy(0) || busy(1))]
    false: [!(sold("jam"), sold("tea")) || busy(2)]
    true: [for n in 0..3 { if n == 1 { busy(n) } else { !busy(n) } }]
} }

goals! { numbers() = () {
    true: [cash == 12, 12 == cash, cash != -12, cash > LIMIT, LIMIT + 2 <= cash, -cash < 0]
    true: [cash == price("jam") * price("tea"), twice(6) == cash, cash / 5 % 3 == twice(1), twice(1) == twice(1)]
    true: [min(cash, 5) + max(1, abs(price("jam") - cash)) == 14, cash >= "abc".len() as i64, cash == (3 << 2)]
    false: [cash - (price("jam") - 1) != 10]
} }

goals! { quantifiers() = () {
    true: [all(i: Item if colour(i) == Green) { sold(i) }, any(i: Item) { !sold(i), price(i) > cash }]
    false: [all(i: Item, j: Item if i != j, sold(i), sold(j)) { aisle(i) != aisle(j) }]
    true: [count(i: Item) { sold(i) } == 2, sum(i: Item if sold(i)) { price(i) } == 7]
    true: [any(n: 1..=4) { cash == 3 * n, n > 3 }, all(c: Colour if c != Green) { colour("pan") == c }]
    true: [all(i: Item if i.starts_with('j') || i == "tea") { sold(i) }, sum(a: Aisle) { { *a as i64 } } == 3]
    true: [all(a: Aisle if { *a > 0 }) { !(busy(*a - 1), busy(a)) }]
} }

goals! { object_valued_state() = () {
    true: [basket == "tea", "jam" != basket, trolley == 2 - 1, trolley == aisle("jam"), colour(basket) == Colour::Green]
    true: [sold(basket), busy(aisle(basket)), price(basket) == 4, aisle(basket) == trolley]
    false: [aisle("pan") == aisle(basket)]
    true: [sold(first_word("jam jar")), basket == first_word("tea pot")]
} }

goals! { locals(cash: i64, item: String, prices: &[i64], price: impl Fn(&str) -> i64) = (5, "tea".into(), &[12], |_| 1) {
    true: [cash == 5, cash() == 12, cash() == prices[0], price(&item) == 1, basket == item, aisle(item) == 1, sold(item)]
    true: [for p in prices { cash() == p, cash() >= *p - cash }, price("") < 2, item != "jam"]
} }

#[test]
fn a_long_problem_is_built_in_parts() {
    macro_rules! long {
        ($($n:literal)*) => {
            problem! {
                struct Long(offset: usize, names: Vec<String>) for shop {
                    objects { Item: names; Aisle: 0..1000; }
                    init: $(busy(offset + $n), busy(offset + 100 + $n), busy(200 + $n), busy(300 + $n)),*;
                    goal: $(busy($n), busy(100 + $n), busy(offset + 200 + $n), !busy(400 + $n)),*;
                }
            }
        };
    }
    long!(0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19);
    let (met, unmet) = (
        Long::new(0, Vec::new()).unwrap(),
        Long::new(1, Vec::new()).unwrap(),
    );
    assert_eq!(met.facts(&met.start()).len(), 80);
    assert!(met.is_goal(&met.start()) && !unmet.is_goal(&unmet.start()));
}
