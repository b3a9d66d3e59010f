//! Patterns, the prompt, the explorer and the pictures.

mod brute_force;
mod combinations;
mod explorer;
mod patterns;
mod pictures;
mod problems;
mod prompt;
mod queries;
mod schedules;
mod wishes;
