//! Telling the compiler which way a branch nearly always goes.
//!
//! It takes each branch that it is not told about for an even bet. After a few checks it would think
//! a function's main path rare, and would neither inline calls there nor keep values in registers.

/// Marks the branch that calls this as the unusual one.
#[cold]
pub fn rarely() {}

/// Returns `condition`, which is nearly always false.
#[inline(always)]
pub fn seldom(condition: bool) -> bool {
    if condition {
        rarely();
    }
    condition
}

/// Returns `condition`, which is nearly always true.
#[inline(always)]
pub fn usually(condition: bool) -> bool {
    !seldom(!condition)
}
