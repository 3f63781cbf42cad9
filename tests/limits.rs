use balk_core::Verdict;
use serde_json::{Value, json};

use crate::support::{BALK, Scene, hazards};

/// The deadline may answer for a slow build on a busy machine, but nothing may crash.
#[cfg(target_os = "linux")]
#[test]
fn every_hazard_gets_a_valid_answer_in_512_mb() {
    let scene = Scene::dirty();
    let mut wrong = Vec::new();
    for (name, command) in hazards::commands(60_000) {
        let payload = json!({
            "hook_event_name": "PreToolUse", "prompt_id": "1", "cwd": scene.project,
            "tool_name": "Bash", "tool_input": {"command": command},
        });
        scene.write("~/payload.json", &payload.to_string());
        let limited = "ulimit -v 524288 && exec \"$0\" hook claude <~/payload.json";
        let done = scene.command("bash").args(["-c", limited, BALK]).output().unwrap();
        assert!(done.status.success(), "{name}: {}", done.status);
        if !done.stdout.is_empty() {
            let answer: Value = serde_json::from_slice(&done.stdout).expect(&name);
            let reason =
                answer["hookSpecificOutput"]["permissionDecisionReason"].as_str().expect(&name);
            if ["panicked", "crashed", "aborted"].iter().any(|cause| reason.contains(cause)) {
                wrong.push(format!("{name}: {reason}"));
            }
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn a_passed_limit_asks_and_is_named() {
    let scene = Scene::empty();
    for (command, limit) in [
        ("eval ".repeat(200) + "ls", "nesting"),
        ("eval ".repeat(12) + "ls " + &"a".repeat(900_000), "steps"),
        ("ls | ".repeat(5000) + "ls", "pipeline"),
        ("echo ".to_owned() + &"{a,b}".repeat(20), "brace expansion"),
        (format!("x=aa; {} echo", "x=$x$x;".repeat(40)), "steps"),
    ] {
        let judgement = scene.judge(&command);
        assert_eq!((judgement.verdict, &*judgement.findings[0].rule), (Verdict::Ask, "balk.limit"));
        assert!(judgement.findings[0].loss.contains(limit), "{}", judgement.findings[0].loss);
    }
}

#[test]
fn powershell_that_starts_with_any_punctuation_gets_a_verdict() {
    let scene = Scene::empty();
    for mark in (b'!'..=b'~').map(char::from).filter(char::is_ascii_punctuation) {
        for code in [format!("{mark}"), format!("{mark}{mark} x")] {
            let command = format!("pwsh -c {}; rm -rf ~", shell_words::quote(&code));
            assert_eq!(scene.judge(&command).verdict, Verdict::Deny, "{command}");
        }
    }
}
