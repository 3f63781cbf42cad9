//! Makes the kernel's cached copy of the binary cheap to map.
//!
//! After a restart, Linux reads the binary into 4 KB pages, and mapping those takes a fifth of each
//! call of the hook. `MADV_COLLAPSE` replaces them with huge pages, which stay cached for later calls.

use std::{io, mem, thread, time::Duration};

const HUGE_PAGE: usize = 2 << 20;
/// Since Linux 6.1. The `libc` crate has the name only for glibc.
const MADV_COLLAPSE: libc::c_int = 25;
/// The kernel refuses while a page is in use, as it is while the disk is still being read.
const MAX_TRIES: u32 = 5;
const PAUSE: Duration = Duration::from_millis(10);

/// Does nothing unless this process had to read the binary from disk. Call it before any thread starts.
pub fn warm_up() {
    // The kernel may have to compact memory first, and no answer must wait for that.
    // SAFETY: the process has one thread.
    if !was_read_from_disk() || unsafe { libc::fork() } != 0 {
        return;
    }
    // A client waits until the hook's pipes are closed.
    for stream in [libc::STDIN_FILENO, libc::STDOUT_FILENO, libc::STDERR_FILENO] {
        // SAFETY: the child does not use the standard streams.
        unsafe { libc::close(stream) };
    }
    // build.rs puts the hot code into one block, and the hot constants into another.
    collapse_around(crate::hook::serve as *const () as usize);
    collapse_around(crate::hook::FAILURE.as_ptr() as usize);
    // SAFETY: the child has nothing to flush.
    unsafe { libc::_exit(0) }
}

fn was_read_from_disk() -> bool {
    // SAFETY: the structure is plain data, and the call only fills it in.
    unsafe {
        let mut usage: libc::rusage = mem::zeroed();
        libc::getrusage(libc::RUSAGE_SELF, &mut usage);
        usage.ru_majflt > 0
    }
}

/// Where the kernel or the file system has no huge pages for files, the cache stays as it is.
fn collapse_around(address: usize) {
    let block = (address - address % HUGE_PAGE) as *mut libc::c_void;
    for _ in 0..MAX_TRIES {
        // SAFETY: the advice changes no byte of memory.
        let has_failed = unsafe { libc::madvise(block, HUGE_PAGE, MADV_COLLAPSE) } != 0;
        let is_busy = has_failed && io::Error::last_os_error().kind() == io::ErrorKind::WouldBlock;
        if !is_busy {
            return;
        }
        thread::sleep(PAUSE);
    }
}
