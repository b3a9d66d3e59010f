//! State-space search. Knows nothing of planning.
