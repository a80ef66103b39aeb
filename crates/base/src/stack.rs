//! Recursion as deep as the limits allow, whatever the size of the caller's stack.

const RED_ZONE: usize = 256 << 10;
/// The size of each new piece of stack.
pub const SEGMENT: usize = 4 << 20;

/// Runs one level of a recursion, on a new piece of stack if this one is nearly full.
pub fn deeper<T>(level: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(RED_ZONE, SEGMENT, level)
}

/// Whether [`deeper`] would take a new piece of stack.
pub fn is_nearly_full() -> bool {
    stacker::remaining_stack().is_none_or(|remaining| remaining < RED_ZONE)
}
