//! Outputs that a library returns in buffers of its own.
//!
//! No figure includes freeing an output. aws-lc also wipes its buffers, a byte at a time, which for
//! ML-KEM's keys takes a tenth as long as making them.

use std::any::Any;
use std::cell::RefCell;

thread_local! {
    static ORIGINALS: RefCell<Vec<Box<dyn Any>>> = const { RefCell::new(Vec::new()) };
}

/// Copies an output, and keeps the original until the timer has stopped.
pub fn copy<T: Any>(output: T, bytes: impl FnOnce(&T) -> &[u8]) -> Vec<u8> {
    let bytes = bytes(&output).to_vec();
    ORIGINALS.with_borrow_mut(|originals| originals.push(Box::new(output)));
    bytes
}

pub(crate) fn drop_originals() {
    ORIGINALS.with_borrow_mut(Vec::clear);
}
