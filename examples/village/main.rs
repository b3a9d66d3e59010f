//! A thousand villagers with needs live among plants that come and go. Each decision is a new
//! problem, and they all share two milliseconds of planning a frame.
//!
//!     cargo run --release --example village [FRAMES]

mod life;
mod map;
mod village;

use std::error::Error;
use std::io::{IsTerminal, Write};
use std::time::{Duration, Instant};

use life::Want;
use map::{BRIDGES, Kind, RIVER, SIZE};
use village::Village;

const VILLAGERS: usize = 1000;
const BUDGET: Duration = Duration::from_millis(2);
const FRAME: Duration = Duration::from_millis(33);

/// The map, on which a crowd is darker than a lone walker, and a few figures.
fn picture(village: &Village, thinking: Duration) -> String {
    let mut crowds = [[0_u32; SIZE.0 as usize]; SIZE.1 as usize];
    for villager in &village.villagers {
        let (x, y) = (villager.position.0.round(), villager.position.1.round());
        crowds[y as usize][x as usize] += 1;
    }
    let mut rows = crowds.map(|row| {
        row.map(|crowd| {
            [' ', '·', ':', '░', '▒', '▓'][(32 - crowd.leading_zeros()).min(5) as usize]
        })
    });
    for (row, cells) in (0..).zip(&mut rows) {
        let is_dry = BRIDGES.contains(&row) && village.map.flooded != Some(row);
        cells[RIVER as usize] = if is_dry { '=' } else { '~' };
    }
    for thing in &village.map.things {
        rows[thing.spot.1 as usize][thing.spot.0 as usize] = match thing.kind {
            Kind::Bush => '*',
            Kind::Tree => 'T',
            Kind::Hut => 'H',
            Kind::Market => 'M',
        };
    }
    let mut lines: Vec<String> = rows.iter().map(String::from_iter).collect();
    let seekers = |want| {
        village
            .villagers
            .iter()
            .filter(|villager| villager.want == Some(want))
            .count()
    };
    let seeking = [Want::Food, Want::Warmth, Want::Coins]
        .map(|want| format!("{want:?} {:<4}", seekers(want)));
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
    let mut village = Village::new(VILLAGERS);
    let mut out = std::io::stdout().lock();
    for frame in 1..=frames {
        village.live();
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
