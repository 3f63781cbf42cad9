//! The answer that goes out when the hook cannot finish.
//!
//! In most clients a hook that dies or stalls lets the command run. So a stopping answer is kept
//! ready, and a panic, a fatal signal or the deadline writes it out without allocating.

use std::{
    fmt::Display,
    sync::atomic::{AtomicBool, AtomicPtr, Ordering::SeqCst},
    time::Duration,
};

/// Stands for the cause in a prepared answer.
pub const CAUSE: char = '@';

static PREPARED: AtomicPtr<String> = AtomicPtr::new(std::ptr::null_mut());
static ANSWERED: AtomicBool = AtomicBool::new(false);
static INPUT_ARRIVED: AtomicBool = AtomicBool::new(false);

/// Sets the output for a failure from here on.
pub fn prepare(output: String) {
    // Never freed: a signal may be reading the one before.
    PREPARED.store(Box::into_raw(Box::new(output)), SeqCst);
}

pub(super) fn arm(deadline: Duration) {
    std::panic::set_hook(Box::new(|panic| match panic.location() {
        // The message is left out, since it may quote the command or a file.
        Some(at) => fail(&format_args!("it panicked at {}:{}", at.file(), at.line())),
        None => fail(&"it panicked"),
    }));
    system::catch_crashes();
    set_deadline(deadline);
}

pub use system::set_deadline;

pub(super) fn input_arrived() {
    INPUT_ARRIVED.store(true, SeqCst);
}

/// Writes the hook's one answer, does what can wait until after it, and exits.
pub(super) fn finish(output: &[u8], afterwards: impl FnOnce()) -> ! {
    answer_once([output].into_iter(), afterwards);
    // Another thread is writing its answer, and will end the process.
    loop {
        std::thread::park();
    }
}

pub(super) fn fail(cause: &dyn Display) -> ! {
    let quoted = serde_json::Value::from(cause.to_string()).to_string();
    answer_prepared(&quoted[1..quoted.len() - 1]);
    finish(b"", || {})
}

/// `cause` must need no escaping in JSON. This returns only if an answer is already going out.
fn answer_prepared(cause: &str) {
    // SAFETY: the pointer is null or comes from `prepare`, which never frees it.
    let prepared = unsafe { PREPARED.load(SeqCst).as_ref() }.map_or("", String::as_str);
    let pieces = prepared.split(CAUSE).flat_map(|piece| [cause, piece]).skip(1);
    answer_once(pieces.map(str::as_bytes), || {});
}

fn answer_once<'a>(pieces: impl Iterator<Item = &'a [u8]>, afterwards: impl FnOnce()) {
    if !ANSWERED.swap(true, SeqCst) {
        pieces.for_each(system::write);
        afterwards();
        system::exit();
    }
}

fn answer_late() {
    answer_prepared(if INPUT_ARRIVED.load(SeqCst) {
        "it missed its deadline of 2 seconds"
    } else {
        "the hook's input did not arrive in full before the deadline of 2 seconds"
    });
}

#[cfg(unix)]
mod system {
    use std::{io, mem, ptr, time::Duration};

    use libc::{SIGABRT, SIGALRM, SIGBUS, SIGFPE, SIGILL, SIGSEGV, SIGTERM, SIGTRAP, SIGXCPU};

    const STACK_SIZE: usize = 128 << 10;
    const PATIENCE_MILLISECONDS: libc::c_int = 5000;

    /// The handler's own stack, since the usual one may be what overflowed.
    static mut STACK: [u8; STACK_SIZE] = [0; STACK_SIZE];

    pub fn catch_crashes() {
        // SAFETY: the structures are plain data, the stack is used for nothing else, and the
        // handler calls only `write`, `poll` and `_exit`.
        unsafe {
            let stack =
                libc::stack_t { ss_sp: (&raw mut STACK).cast(), ss_flags: 0, ss_size: STACK_SIZE };
            libc::sigaltstack(&stack, ptr::null_mut());
            let mut action: libc::sigaction = mem::zeroed();
            action.sa_sigaction = on_signal as *const () as libc::sighandler_t;
            action.sa_flags = libc::SA_ONSTACK | libc::SA_RESTART;
            libc::sigfillset(&mut action.sa_mask);
            for signal in
                [SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGTRAP, SIGABRT, SIGALRM, SIGXCPU, SIGTERM]
            {
                libc::sigaction(signal, &action, ptr::null_mut());
            }
            // A limit on file size must fail the write to the log, not end the hook.
            libc::signal(libc::SIGXFSZ, libc::SIG_IGN);
            // The client may have left signals blocked.
            libc::sigprocmask(libc::SIG_UNBLOCK, &action.sa_mask, ptr::null_mut());
        }
    }

    extern "C" fn on_signal(signal: libc::c_int) {
        let cause = match signal {
            SIGALRM => return super::answer_late(),
            SIGTERM => return super::answer_prepared("it was told to terminate"),
            SIGXCPU => return super::answer_prepared("it ran out of processor time"),
            // Rust and the C parser both abort when an allocation fails.
            SIGABRT => "it aborted, most likely because it ran out of memory",
            SIGSEGV | SIGBUS => "it crashed on a stack overflow or a bad memory access",
            _ => "it crashed on a bad instruction",
        };
        super::answer_prepared(cause);
        exit();
    }

    pub fn set_deadline(from_now: Duration) {
        let (tv_sec, tv_usec) = (from_now.as_secs() as _, from_now.subsec_micros() as _);
        let timer = libc::itimerval {
            it_interval: libc::timeval { tv_sec: 0, tv_usec: 0 },
            it_value: libc::timeval { tv_sec, tv_usec },
        };
        // SAFETY: it only reads `timer`.
        unsafe { libc::setitimer(libc::ITIMER_REAL, &timer, ptr::null_mut()) };
    }

    pub fn write(mut bytes: &[u8]) {
        while !bytes.is_empty() {
            // SAFETY: the pointer and the length are those of a slice.
            let written = unsafe { libc::write(1, bytes.as_ptr().cast(), bytes.len()) };
            match usize::try_from(written) {
                Ok(written) => bytes = &bytes[written..],
                Err(_) if can_write_again() => {}
                Err(_) => return,
            }
        }
    }

    /// Waits for room in a pipe that does not block, since a cut answer lets the command run.
    fn can_write_again() -> bool {
        match io::Error::last_os_error().kind() {
            io::ErrorKind::Interrupted => true,
            io::ErrorKind::WouldBlock => {
                let mut output = libc::pollfd { fd: 1, events: libc::POLLOUT, revents: 0 };
                // SAFETY: it is given one valid entry, and may be called in a signal handler.
                unsafe { libc::poll(&mut output, 1, PATIENCE_MILLISECONDS) != 0 }
            }
            _ => false,
        }
    }

    pub fn exit() -> ! {
        // SAFETY: nothing is left to flush.
        unsafe { libc::_exit(0) }
    }
}

#[cfg(windows)]
mod system {
    use std::{
        ffi::c_void,
        io::{self, Write},
        sync::atomic::{AtomicUsize, Ordering::SeqCst},
        time::Duration,
    };

    #[link(name = "kernel32")]
    unsafe extern "system" {
        fn SetUnhandledExceptionFilter(filter: extern "system" fn(*const c_void) -> i32) -> usize;
        fn SetThreadStackGuarantee(size: *mut u32) -> i32;
    }

    pub fn catch_crashes() {
        extern "system" fn on_exception(_details: *const c_void) -> i32 {
            super::answer_prepared("it crashed on a stack overflow or a bad memory access");
            exit()
        }
        // SAFETY: the filter has the signature that Windows expects, and never returns.
        unsafe {
            SetThreadStackGuarantee(&mut (64 << 10));
            SetUnhandledExceptionFilter(on_exception);
        }
    }

    pub fn set_deadline(from_now: Duration) {
        static LATEST: AtomicUsize = AtomicUsize::new(0);
        let this = LATEST.fetch_add(1, SeqCst) + 1;
        std::thread::spawn(move || {
            std::thread::sleep(from_now);
            if LATEST.load(SeqCst) == this {
                super::answer_late();
            }
        });
    }

    pub fn write(bytes: &[u8]) {
        // If the client has stopped listening, nobody is left to tell.
        let _ = io::stdout().write_all(bytes);
    }

    pub fn exit() -> ! {
        std::process::exit(0)
    }
}

/// Each test runs itself again in a child process, which then fails for real.
#[cfg(all(test, unix))]
mod tests {
    use std::{hint::black_box, process::Command, time::Duration};

    const IN_CHILD: &str = "BALK_TEST_IN_CHILD";

    #[track_caller]
    fn assert_answers(cause: &str, failure: impl FnOnce()) {
        if std::env::var_os(IN_CHILD).is_some() {
            super::prepare(r#"ANSWER {"user": "balk: @", "model": "balk: @"}"#.to_owned());
            super::arm(Duration::from_secs(60));
            super::input_arrived();
            return failure();
        }
        let mut child = Command::new(std::env::current_exe().unwrap());
        child.args(["--exact", std::thread::current().name().unwrap()]).env(IN_CHILD, "1");
        let done = child.output().unwrap();
        let output = String::from_utf8(done.stdout).unwrap();
        let answer = output.split_once("ANSWER").expect("an answer").1;
        let answer: serde_json::Value = serde_json::from_str(answer).unwrap();
        assert_eq!((done.status.code(), &answer["user"]), (Some(0), &answer["model"]));
        assert!(answer["user"].as_str().unwrap().contains(cause), "{answer}");
    }

    #[test]
    fn on_a_panic() {
        assert_answers("panicked at src/hook", || panic!("with \"quotes\""));
    }

    #[test]
    fn on_a_stack_overflow() {
        fn descend(depth: u64) -> u64 {
            if black_box(depth) == u64::MAX { 0 } else { black_box(descend(depth + 1)) + 1 }
        }
        assert_answers("stack overflow", || assert_eq!(descend(0), 0));
    }

    #[test]
    fn on_a_failed_allocation() {
        assert_answers("out of memory", || drop(black_box(Vec::<u8>::with_capacity(1 << 62))));
    }

    #[test]
    fn on_a_missed_deadline() {
        assert_answers("missed its deadline", || {
            super::set_deadline(Duration::from_millis(1));
            std::thread::sleep(Duration::from_secs(60));
        });
    }
}
