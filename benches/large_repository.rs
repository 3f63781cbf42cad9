//! Times whole hook processes in a repository of 100,000 files, beside `git status`.
//! Undo is off, since a checkpoint would hide the cost of judging. It has a benchmark of its own.
//!
//! cargo bench --bench large_repository
//!
//! The commands are only ever handed to the hook as text.

#[path = "../tests/support/mod.rs"]
#[allow(dead_code, reason = "shared with the tests")]
mod support;

use std::time::{Duration, Instant};

use serde_json::json;
use support::Scene;

const FOLDERS: usize = 1000;
const FILES_PER_FOLDER: usize = 100;
const PACKAGES: usize = 5000;
const ROUNDS: usize = 21;

/// Each with whether it loses work.
const COMMANDS: &[(&str, bool)] = &[
    ("rm -rf node_modules", false),
    ("git checkout -- parts/500/50.txt", false),
    ("git checkout -- src/app.js", true),
    ("rm -rf parts/500", false),
    ("git reset --hard", true),
    ("git clean -fd", true),
    ("git stash -u && git reset --hard && git clean -fd", false),
];

fn main() {
    let scene = large_scene();
    let mut status = Vec::new();
    let mut times = vec![Vec::new(); COMMANDS.len()];
    for _ in 0..ROUNDS {
        status.push(timed(|| scene.git(&["status"])));
        for (&(command, loses), times) in COMMANDS.iter().zip(&mut times) {
            times.push(timed(|| assert_eq!(is_stopped(&scene, command), loses, "{command}")));
        }
    }
    let status = median(status);
    println!("median of {ROUNDS}\n{status:7.1} ms         git status (really run)");
    for ((command, _), time) in COMMANDS.iter().zip(times.into_iter().map(median)) {
        println!("{time:7.1} ms  {:.2}x  {command}", time / status);
    }
}

fn large_scene() -> Scene {
    let policy = "version = 1\n[undo]\nenabled = false\n";
    let scene = Scene::clean().with_file("~/.config/balk/policy.toml", policy);
    for folder in 0..FOLDERS {
        for file in 0..FILES_PER_FOLDER {
            scene.write(&format!("parts/{folder}/{file}.txt"), &format!("{file}\n"));
        }
    }
    for package in 0..PACKAGES {
        scene.write(&format!("node_modules/{package}/index.js"), "built\n");
    }
    // git reads a file again for as long as it is as new as the index.
    std::thread::sleep(Duration::from_secs(2));
    scene.git(&["add -A", "-c gc.auto=0 commit -qm parts"]);
    scene.with_file("src/app.js", "edited\n").with_file("notes/todo.md", "todo\n")
}

fn is_stopped(scene: &Scene, command: &str) -> bool {
    let payload = json!({
        "hook_event_name": "PreToolUse",
        "cwd": scene.folder,
        "tool_name": "Bash",
        "tool_input": { "command": command },
    });
    !scene.balk(&["hook", "claude"], payload.to_string()).stdout.is_empty()
}

fn timed(work: impl FnOnce()) -> Duration {
    let start = Instant::now();
    work();
    start.elapsed()
}

/// In milliseconds.
fn median(mut times: Vec<Duration>) -> f64 {
    times.sort();
    times[times.len() / 2].as_secs_f64() * 1000.0
}
