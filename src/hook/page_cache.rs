//! Makes the kernel's cached copy of the binary cheap to map.
//!
//! Linux caches a binary in small pages when it is unpacked or read after a restart, and mapping
//! those takes a fifth of each call. `MADV_COLLAPSE` turns them into huge pages, which stay cached
//! for later calls. build.rs puts the hot code into one such page, and the hot constants into another.

use std::{mem, time::UNIX_EPOCH};

const SMALL_PAGE: usize = 4 << 10;
const HUGE_PAGE: usize = 2 << 20;
/// Since Linux 6.1. The `libc` crate has the name only for glibc.
const MADV_COLLAPSE: libc::c_int = 25;
/// A try is slow where memory is fragmented, and may fail each time. So only one call in this many tries.
const CALLS_PER_TRY: u32 = 16;

/// Where the kernel or the file system has no huge pages for files, the cache stays as it is.
pub(super) fn collapse_hot_pages() {
    let was_read_from_disk = usage().ru_majflt > 0;
    let is_my_turn = UNIX_EPOCH.elapsed().is_ok_and(|now| now.subsec_micros() % CALLS_PER_TRY == 0);
    let code = huge_page_around(super::serve as *const () as usize);
    let constants = huge_page_around(super::FAILURE.as_ptr() as usize);
    if was_read_from_disk || (is_my_turn && !is_mapped_whole(code)) {
        advise(code, HUGE_PAGE, MADV_COLLAPSE);
        advise(constants, HUGE_PAGE, MADV_COLLAPSE);
    }
}

fn huge_page_around(address: usize) -> usize {
    address - address % HUGE_PAGE
}

/// The page ends in code that has not run, so only a huge page has that end mapped already.
fn is_mapped_whole(code: usize) -> bool {
    let faults = |usage: libc::rusage| usage.ru_minflt + usage.ru_majflt;
    let before = faults(usage());
    advise(code + HUGE_PAGE - SMALL_PAGE, SMALL_PAGE, libc::MADV_POPULATE_READ);
    faults(usage()) == before
}

fn usage() -> libc::rusage {
    // SAFETY: the structure is plain data, and the call only fills it in.
    unsafe {
        let mut usage = mem::zeroed();
        libc::getrusage(libc::RUSAGE_SELF, &mut usage);
        usage
    }
}

fn advise(start: usize, length: usize, advice: libc::c_int) {
    // SAFETY: neither advice that is used here changes a byte, and an unmapped range only fails.
    unsafe { libc::madvise(start as *mut libc::c_void, length, advice) };
}
