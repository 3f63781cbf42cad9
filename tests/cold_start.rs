//! The first call after a restart, which reads the binary from disk and then has it cached in huge pages.

use std::{fs::File, os::fd::AsRawFd};

use serde_json::Value;

use crate::hooked::payload;
use crate::support::{BALK, Scene};

#[test]
fn a_binary_that_is_read_from_disk_answers_as_usual() {
    let scene = Scene::dirty();
    assert_eq!(cold_answer(&scene, "git status"), "");
    let stop: Value = serde_json::from_str(&cold_answer(&scene, "git reset --hard")).unwrap();
    assert_eq!(stop["hookSpecificOutput"]["permissionDecision"], "ask");
}

fn cold_answer(scene: &Scene, command: &str) -> String {
    scene.write("~/payload.json", &payload(scene, "claude", command).to_string());
    // A copy made in this process could be open in another test's child, and then would not start.
    let copy = scene.path("~/balk");
    assert!(scene.command("cp").arg(BALK).arg(&copy).status().unwrap().success());
    let file = File::open(&copy).unwrap();
    file.sync_all().unwrap();
    // SAFETY: the file is open.
    assert_eq!(
        unsafe { libc::posix_fadvise(file.as_raw_fd(), 0, 0, libc::POSIX_FADV_DONTNEED) },
        0
    );

    let mut hook = scene.command(copy.to_str().unwrap());
    hook.args(["hook", "claude"]).stdin(File::open(scene.path("~/payload.json")).unwrap());
    let done = hook.output().unwrap();

    assert_eq!((done.status.code(), &done.stderr[..]), (Some(0), &b""[..]));
    String::from_utf8(done.stdout).unwrap()
}
