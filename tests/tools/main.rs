//! Patterns, the prompt, the explorer and the pictures.

mod brute_force;
mod patterns;
mod problems;
mod prompt;
mod queries;
