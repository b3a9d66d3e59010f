//! The figures that sum up a race.

use crate::Row;
use crate::options::{Mode, Options};
use crate::run::Outcome;

/// Below these times, in seconds, the peer's search and translator are too quick to compare.
const LONG_SEARCH: f64 = 0.2;
const LONG_TRANSLATION: f64 = 0.5;

pub fn write(options: &Options, rows: &[Row<'_>]) -> String {
    let limit = options.time_limit.as_secs_f64();
    let ours = || rows.iter().filter_map(|row| row.ours.as_ref());
    let peer = || rows.iter().filter_map(|row| row.peer.as_ref());
    let solved = ours().filter_map(Outcome::solved).count();
    let peer_solved = peer().filter_map(Outcome::solved).count();
    let faults = ours().chain(peer()).filter(|o| o.status.is_fault()).count();
    let (tasks, jobs, threads) = (rows.len(), options.jobs, options.threads);
    let mut lines = vec![
        format!("{tasks} tasks, {limit} s each, {jobs} at once, {threads} thread(s) for us"),
        format!("faults (failed runs, invalid plans, wrong results): {faults}"),
    ];
    if ours().next().is_some() {
        lines.push(format!("solved by search-plan: {solved}"));
    }
    if peer().next().is_some() {
        lines.push(format!("solved by {}: {peer_solved}", options.peer_name()));
    }
    let pairs: Vec<_> = rows
        .iter()
        .filter_map(|row| Some((row.ours.as_ref()?, row.peer.as_ref()?.solved()?)))
        .collect();
    if !pairs.is_empty() {
        let coverage = solved as f64 / peer_solved as f64;
        lines.push(format!("coverage, ours / theirs: {coverage:.2}x"));
        lines.extend(speed(options.mode, limit, &pairs));
        lines.extend(quality(&pairs));
    }
    lines.join("\n")
}

/// Our result and the peer's, on a task that the peer solved.
type Pair<'a> = (&'a Outcome, &'a Outcome);

fn speed(mode: Mode, limit: f64, pairs: &[Pair<'_>]) -> Vec<String> {
    let (part, long) = match mode {
        Mode::Anytime => return Vec::new(),
        Mode::Translate => ("translator", LONG_TRANSLATION),
        Mode::Optimal | Mode::Fast => ("search", LONG_SEARCH),
    };
    let speed_up = |least: f64, time: fn(&Outcome) -> Option<f64>| {
        describe(pairs.iter().filter_map(|(ours, peer)| {
            peer.own_seconds.filter(|&seconds| seconds >= least)?;
            Some(time(peer)? / ours.solved().map_or(limit, |ours| ours.seconds))
        }))
    };
    let (alone, whole) = (
        speed_up(long, |peer| peer.own_seconds),
        speed_up(long, |peer| Some(peer.seconds)),
    );
    let every = speed_up(0.0, |peer| Some(peer.seconds));
    vec![
        format!("speed-up of our whole run (a miss counts as {limit} s)"),
        format!("  where their {part} takes {long} s or more"),
        format!("    over their {part} alone: {alone}"),
        format!("    over their whole run: {whole}"),
        format!("  on all that they solve, over their whole run: {every}"),
    ]
}

fn quality(pairs: &[Pair<'_>]) -> Vec<String> {
    let ratios = |figure: fn(&Outcome) -> Option<u64>| {
        // A plan may cost nothing.
        let figure = move |outcome| figure(outcome).map(|value| value.max(1) as f64);
        let pairs = pairs.iter();
        describe(pairs.filter_map(|(ours, peer)| Some(figure(ours.solved()?)? / figure(peer)?)))
    };
    vec![
        "ours / theirs, on the tasks that both solve".to_owned(),
        format!("  plan cost: {}", ratios(|outcome| outcome.cost)),
        format!("  peak memory: {}", ratios(|outcome| outcome.peak_bytes)),
    ]
}

fn describe(ratios: impl Iterator<Item = f64>) -> String {
    let mut ratios: Vec<_> = ratios.collect();
    ratios.sort_by(f64::total_cmp);
    let (Some(least), Some(most)) = (ratios.first(), ratios.last()) else {
        return "no tasks".to_owned();
    };
    let count = ratios.len() as f64;
    let geometric = (ratios.iter().map(|ratio| ratio.ln()).sum::<f64>() / count).exp();
    let mean = ratios.iter().sum::<f64>() / count;
    format!(
        "{geometric:.2}x geometric mean ({count} tasks; mean {mean:.2}, from {least:.2} to {most:.2})"
    )
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::run::Status;

    #[test]
    fn a_miss_counts_as_the_limit_and_quick_searches_are_left_out() {
        let peer = |search, whole| Outcome {
            own_seconds: Some(search),
            ..Outcome::new(Status::Solved, whole)
        };
        let (hit, miss) = (Status::Solved, Status::GaveUp);
        let (hit, miss) = (Outcome::new(hit, 0.1), Outcome::new(miss, 1.0));
        let peers = [peer(3.2, 3.6), peer(5.0, 10.0), peer(0.1, 9.0)];
        let pairs = [(&hit, &peers[0]), (&miss, &peers[1]), (&hit, &peers[2])];
        let lines = speed(Mode::Fast, 10.0, &pairs);
        assert!(lines[2].contains("4.00x geometric mean (2 tasks"));
        assert!(lines[3].contains("6.00x geometric mean (2 tasks"));
    }
}
