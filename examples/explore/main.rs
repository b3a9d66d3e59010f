//! Opens the river puzzle in the explorer. Try `actions`, `why row(Left, Right)` and `plan`.

mod crossing;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    Ok(search_core::explorer::explore(&crossing::Crossing::new()?)?)
}
