// Included in a crate's tests, beside its `Target`, to hand that to libFuzzer.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::RefCell;
use std::collections::HashSet;
use std::ffi::{CString, c_char, c_int};
use std::{env, fs, process, slice};

use super::Target;

/// Without a sanitizer, libFuzzer would not notice a huge allocation that is never written to.
struct Bounded;

#[global_allocator]
static ALLOCATOR: Bounded = Bounded;

unsafe impl GlobalAlloc for Bounded {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        if layout.size() > 64 << 20 {
            std::ptr::null_mut()
        } else {
            unsafe { System.alloc(layout) }
        }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        unsafe { System.dealloc(pointer, layout) }
    }
}

thread_local! {
    static TARGET: RefCell<Target> = RefCell::new(Target::new());
    static SEEDS: Vec<Vec<u8>> = TARGET.with_borrow(Target::seeds);
    static OUTCOMES: RefCell<HashSet<String>> = RefCell::default();
}

unsafe extern "C" {
    fn LLVMFuzzerRunDriver(
        count: &mut c_int,
        arguments: &mut *const *const c_char,
        attempt: extern "C" fn(*const u8, usize) -> c_int,
    ) -> c_int;

    fn LLVMFuzzerMutate(data: *mut u8, size: usize, room: usize) -> usize;
}

/// Often starts again from a seed. libFuzzer would forget most of them, as all valid messages
/// lead through the same handshake.
#[unsafe(no_mangle)]
extern "C" fn LLVMFuzzerCustomMutator(
    data: *mut u8,
    mut size: usize,
    room: usize,
    draw: u32,
) -> usize {
    if draw.is_multiple_of(4) {
        SEEDS.with(|seeds| {
            let seed = &seeds[draw as usize / 4 % seeds.len()];
            size = seed.len().min(room);
            unsafe { data.copy_from(seed.as_ptr(), size) };
        });
    }
    unsafe { LLVMFuzzerMutate(data, size, room) }
}

/// A panic cannot leave this function, so it aborts, and libFuzzer saves the input.
extern "C" fn attempt(data: *const u8, size: usize) -> c_int {
    let input = unsafe { slice::from_raw_parts(data, size) };
    let refusal = TARGET.with_borrow_mut(|target| target.attempt(input)).err();
    let outcome = refusal.map_or("accepted".into(), |error| format!("{error:#}"));
    // Without its numbers and details, each line stands for a check that was reached.
    let words = outcome.split(' ').filter(|word| !word.contains(char::is_numeric));
    let kind =
        words.collect::<Vec<_>>().join(" ").split(": ").take(2).collect::<Vec<_>>().join(": ");
    if OUTCOMES.with_borrow_mut(|seen| seen.insert(kind)) {
        eprintln!("outcome: {outcome}");
    }
    0
}

#[test]
fn libfuzzer() {
    let given = env::var("PQLAB_FUZZ_ARGUMENTS").unwrap();
    let corpus = given.lines().next().unwrap();
    // A file in its place is an input to try again.
    if fs::metadata(corpus).unwrap().is_dir() {
        for (number, seed) in SEEDS.with(Vec::clone).iter().enumerate() {
            fs::write(format!("{corpus}/seed-{number}"), seed).unwrap();
        }
    }
    let owned: Vec<_> =
        ["fuzzer"].into_iter().chain(given.lines()).map(|it| CString::new(it).unwrap()).collect();
    let arguments: Vec<_> = owned.iter().map(|argument| argument.as_ptr()).collect();
    let mut count = arguments.len() as c_int;
    process::exit(unsafe { LLVMFuzzerRunDriver(&mut count, &mut arguments.as_ptr(), attempt) });
}
