//! The `ops!` and `problem!` macros. Use them through `search-core`.
