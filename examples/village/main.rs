//! A thousand villagers with needs live in a changing world, and share two milliseconds of planning
//! a frame.
//!
//!     cargo run --release --example village [FRAMES]

mod life;
mod village;

use std::error::Error;
use std::io::{IsTerminal, Write};
use std::time::{Duration, Instant};

use life::life::Place;
use village::{SIZE, Village, centre};

const VILLAGERS: usize = 1000;
const BUDGET: Duration = Duration::from_millis(2);
const FRAME: Duration = Duration::from_millis(33);
const WANTS: [&str; 4] = ["food", "warmth", "rest", "coins"];

/// The map, on which a crowd is darker than a lone walker, and a few figures.
fn picture(village: &Village, thinking: Duration) -> String {
    let mut crowds = [[0_u32; SIZE.0 as usize]; SIZE.1 as usize];
    for villager in &village.villagers {
        let (x, y) = (
            villager.position.0.clamp(0.0, SIZE.0 - 1.0),
            villager.position.1.clamp(0.0, SIZE.1 - 1.0),
        );
        crowds[y as usize][x as usize] += 1;
    }
    let mut rows = crowds.map(|row| {
        row.map(|crowd| {
            [' ', '·', ':', '░', '▒', '▓'][(32 - crowd.leading_zeros()).min(5) as usize]
        })
    });
    for place in Place::ALL {
        let label = format!(
            "[{place:?}{}]",
            if village.closed == Some(place) {
                ": closed"
            } else {
                ""
            }
        );
        let cells =
            &mut rows[centre(place).1 as usize][centre(place).0 as usize - label.len() / 2..];
        cells
            .iter_mut()
            .zip(label.chars())
            .for_each(|(cell, letter)| *cell = letter);
    }
    let mut lines: Vec<String> = rows.iter().map(String::from_iter).collect();
    let seekers = |want| {
        village
            .villagers
            .iter()
            .filter(|villager| villager.want() == Some(want))
            .count()
    };
    let seeking: Vec<_> = WANTS
        .iter()
        .zip(0..)
        .map(|(name, want)| format!("{name} {:<4}", seekers(want)))
        .collect();
    lines.push(format!("Seeking {}", seeking.join(" ")));
    lines.push(format!(
        "Frame {}: {} actions done, {} searches, {:>4} of {} µs spent thinking",
        village.frame,
        village.actions_done,
        village.searches(),
        thinking.as_micros(),
        BUDGET.as_micros()
    ));
    lines.join("\n")
}

fn main() -> Result<(), Box<dyn Error>> {
    let frames: u64 = std::env::args()
        .nth(1)
        .map_or(Ok(600), |text| text.parse())?;
    let mut village = Village::new(VILLAGERS)?;
    let mut out = std::io::stdout().lock();
    for frame in 1..=frames {
        village.live()?;
        let began = Instant::now();
        village.think(BUDGET)?;
        let thinking = began.elapsed();
        if out.is_terminal() {
            // Back to the top left corner, and clear what lies below.
            writeln!(out, "\x1b[H{}\x1b[J", picture(&village, thinking))?;
            std::thread::sleep(FRAME.saturating_sub(thinking));
        } else if frame == frames {
            writeln!(out, "{}", picture(&village, thinking))?;
        }
    }
    Ok(())
}
