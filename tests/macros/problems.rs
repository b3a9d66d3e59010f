//! The Rust around a problem's entries, defaults, and building under limits.

use std::time::Duration;

use search_core::prelude::*;

use crate::cheapest;

ops! {
    mod store {
        enum Mood { Calm, Cross }
        type Item = u64;
        state {
            stock(Item): i64 = 0;
            swap(Item, Item): i64 = -1;
            mood(Item): Mood = Cross;
            till: i64 = 7;
            match(Item);
            sold(Item);
        }
        op sell(item: Item) {
            pre: !sold(item), stock(item) > 0, mood(item) == Calm || match(item), swap(item, item) < 0;
            add: sold(item);
            set: till += 1;
        }
    }
}

#[test]
fn a_default_fills_what_init_leaves_out() {
    problem! {
        struct Shop(items: u64) for store {
            objects { Item: 0..items; }
            init: if items > 1 { stock(1) = 4, swap(0, 1) = 9, mood(1) = Calm };
            goal: till == 8;
        }
    }
    assert_eq!(
        Shop::new(2).unwrap().start().to_string(),
        "{stock(0) = 0, stock(1) = 4, swap(0, 0) = -1, swap(0, 1) = 9, swap(1, 0) = -1, \
         swap(1, 1) = -1, mood(0) = Cross, mood(1) = Calm, till = 7}"
    );
    assert_eq!(Shop::new(0).unwrap().start().to_string(), "{till = 7}");
    assert_eq!(
        [1, 2].map(|items| cheapest(Shop::new(items))),
        [None, Some(1)]
    );
    let refusal = Shop::new(5000).unwrap_err().to_string();
    assert!(refusal.starts_with("the default of `swap`"), "{refusal}");
}

#[test]
fn let_and_match_are_rusts_own() {
    problem! {
        struct Shop(shelf: &str) for store {
            let letters: Vec<(u64, char)> = (0..).zip(shelf.chars()).collect();
            let till = letters.len() as i64;
            objects { Item: letters.iter().map(|letter| letter.0); }
            init: for &(item, letter) in &letters {
                match letter {
                    'm' => match(item),
                    'c' | 'C' => { mood(item) = Calm, swap(item, item) = -2 }
                    other if let Some(digit) = other.to_digit(10) => till = i64::from(digit),
                    _ => {}
                }
                let Some(code) = letter.to_digit(36) else { continue };
                let code = i64::from(code);
                stock(item) = code
            }
            goal: till() > till, for pair in &letters {
                let (item, letter) = *pair;
                match letter { 'm' | 'c' => sold(item), _ => stock(item) < till }
            }
        }
    }
    let shop = Shop::new("mc3-").unwrap();
    let stock = [0, 1, 2, 3].map(|item| shop.value(&shop.start(), store::stock(item)));
    assert_eq!(stock, [22, 12, 3, 0].map(Some));
    assert_eq!(shop.value(&shop.start(), store::till()), Some(3));
    assert_eq!(cheapest(Ok(shop)), Some(2));
    assert_eq!(cheapest(Shop::new("mc4-")), None);
}

#[test]
fn any_signature_reaches_both_constructors() {
    problem! {
        struct Shop<'a, T: Into<i64>, const N: u64>(
            (first, _): (u64, &'a str),
            mut limits: impl Iterator<Item = T>,
            #[cfg(any())] absent: NoSuchType,
            _: (),
        ) for store {
            objects { Item: first..N; }
            init: till = limits.next().unwrap().into();
        }
    }
    let shop = Shop::new::<u8, 1>((1, ""), 5..9, ()).unwrap();
    assert_eq!(
        format!("{shop:?}"),
        "Shop { start: {till = 5}, goal: true }"
    );
}

#[test]
fn limits_end_each_phase_of_building() {
    problem! {
        struct Shop(phase: u8) for store {
            objects { Item: (0..).take(if phase == 0 { usize::MAX } else { 100 }); }
            init: if phase == 1 { for _ in 0_u64.. { sold(0) } };
            goal: if phase == 2 { all(a: Item, b: Item, _c: 0..1_000_000_000) { swap(a, b) < 0 } };
        }
    }
    let cancel = Cancel::new();
    cancel.cancel();
    for phase in 0..3 {
        for (limits, limit) in [
            (Limits::new().memory_limit(1 << 20), Limit::Memory),
            (
                Limits::new().time_limit(Duration::from_millis(5)),
                Limit::Time,
            ),
            (Limits::new().cancel_on(&cancel), Limit::Cancelled),
        ] {
            assert_eq!(
                Shop::new_within(&limits, phase).unwrap_err(),
                ProblemError::Stopped(limit)
            );
        }
    }
    assert_eq!(
        cheapest(Shop::new_within(&Limits::new().memory_limit(1 << 26), 3)),
        Some(0)
    );
}

#[test]
fn limits_reach_grounding() {
    ops! {
        mod pairs {
            state { total: i64 = 0; }
            op add(a: 0..3000, b: 0..3000) { set: total += a * b; }
        }
    }
    problem! { struct Pairs for pairs {} }
    let stopped = Pairs::new_within(&Limits::new().memory_limit(1 << 20));
    assert_eq!(stopped.unwrap_err(), ProblemError::Stopped(Limit::Memory));
}
