//! The command line.

// Rust's own start-up reads `/proc/self/maps` and maps a signal stack, on every call of the hook.
#![cfg_attr(all(unix, not(test)), no_main)]

mod allow;
mod approve;
mod check;
mod cli;
mod doctor;
mod guard;
mod hook;
mod install;
mod log;
mod policy;
mod replay;
mod rules;
mod state;
mod status;
mod terminal;
mod trust;
mod undo;

use std::{ffi::OsString, process::ExitCode};

use balk_adapters::Client;

fn run(arguments: Vec<OsString>) -> ExitCode {
    // The hook does not pay for building the parser of all the other subcommands.
    if let [_, subcommand, client] = arguments.as_slice()
        && subcommand == "hook"
        && let Some(client) = client.to_str().and_then(Client::named)
    {
        hook::serve(client);
    }
    cli::run(arguments)
}

#[cfg(all(unix, not(test)))]
#[unsafe(no_mangle)]
extern "C" fn main(count: libc::c_int, words: *const *const libc::c_char) -> libc::c_int {
    use std::{ffi::CStr, os::unix::ffi::OsStringExt};

    // SAFETY: the C runtime passes `count` strings, and ignoring a signal touches no memory.
    let arguments = unsafe {
        libc::signal(libc::SIGPIPE, libc::SIG_IGN);
        let words = std::slice::from_raw_parts(words, count as usize);
        words
            .iter()
            .map(|&word| OsString::from_vec(CStr::from_ptr(word).to_bytes().to_vec()))
            .collect()
    };
    let code = run(arguments);
    // Unlike a return, this flushes standard output.
    std::process::exit((0..=u8::MAX).find(|&n| ExitCode::from(n) == code).map_or(2, i32::from))
}

#[cfg(not(all(unix, not(test))))]
fn main() -> ExitCode {
    run(std::env::args_os().collect())
}
