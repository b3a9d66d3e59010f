//! Writes a large domain and problem.

use std::fmt::Write;

/// A program with both kinds of object type, numbers and Rust blocks. Its facts are written out
/// one by one, and it prints its plan, so that none of the generated code is dead.
pub fn program(scale: usize) -> Result<String, std::fmt::Error> {
    let (operators, facts, numbers, things) = (200 * scale, 180 * scale, 20 * scale, 50 * scale);
    let mut text = String::from(
        "use search_core::prelude::*;\nops! { pub mod large {\ntype Place = u32;\nenum Thing { ",
    );
    (0..things).try_for_each(|thing| write!(text, "T{thing}, "))?;
    text.push_str("}\nstate {\n");
    (0..facts).try_for_each(|fact| writeln!(text, "f{fact}(Thing, Place);"))?;
    (0..numbers).try_for_each(|number| writeln!(text, "n{number}: i64;"))?;
    text.push_str("}\n");
    for op in 0..operators {
        let ([a, b, c], n) = (
            [op, op + 1, op * 7 + 3].map(|fact| fact % facts),
            op % numbers,
        );
        let cost = if op % 10 == 0 {
            "{ i64::from(from.abs_diff(*to)) }"
        } else {
            "2"
        };
        writeln!(
            text,
            "op step{op}(thing: Thing, from: Place, to: Place) {{
                pre: f{a}(thing, from), f{c}(thing, to), !f{b}(thing, to), from != to, n{n} < 9;
                add: f{b}(thing, to); del: f{a}(thing, from); set: n{n} += 1; cost: {cost};
            }}"
        )?;
    }
    text.push_str("} }\nproblem! { pub struct Large(home: u32) for large {\nobjects { Place: 0..40; }\ninit:\n");
    (0..numbers).try_for_each(|number| writeln!(text, "n{number} = 0,"))?;
    for at in 0..2000 * scale {
        let place = if at % 4 == 0 {
            "home".to_owned()
        } else {
            (at % 37).to_string()
        };
        writeln!(
            text,
            "f{}(T{}, {place}),",
            at % (facts - 1),
            at / 7 % things
        )?;
    }
    writeln!(text, ";\ngoal: f{}(T0, home), n0 < 5;\n}} }}", facts - 1)?;
    text.push_str("fn main() { println!(\"{:?}\", Large::new(0).map(|problem| problem.solve().map(|plan| plan.to_string()))); }\n");
    Ok(text)
}
