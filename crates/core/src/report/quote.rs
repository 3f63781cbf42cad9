//! The part of a call that a reason quotes. It holds nothing that could be a secret.

use crate::loss::{Detail, Event, Loss, Step};
use crate::model::{FileEffect, Invocation, Word, WriteMode, shown};

const MAX_SUBCOMMANDS: usize = 3;
const MAX_WORDS: usize = 8;

/// The program, its subcommands, the names of its options, and the operands that are lost or that
/// the sentence `does` names anyway.
pub(super) fn call(step: &Step, loss: Option<&Loss>, does: &str) -> String {
    let is_file_effect = matches!(step.event, Event::File(..));
    let call = match &step.call.trail.caller {
        _ if !step.call.program.is_empty() => &step.call,
        _ if is_file_effect => return without_program(step),
        // The shell that is about to run a download stands for it.
        Some(caller) => caller,
        None => return String::new(),
    };
    let takes_paths = is_file_effect || call.program == "git";
    let is_said = |arg: &Word| {
        let mut said = does.split([' ', ',', '(', ')']);
        !arg.origin.expanded && said.any(|word| word == arg.text)
    };
    let mut words = vec![shown(&call.program)];
    let mut in_subcommands = true;
    for arg in without_leading_options(call) {
        let name = arg.split('=').next().unwrap_or_default();
        // A longer word with one dash may hold a value: `-pSECRET`.
        let is_option = arg.starts_with("--") || (arg.starts_with('-') && arg.len() <= 4);
        in_subcommands &= !arg.starts_with('-') && is_plain(arg) && words.len() <= MAX_SUBCOMMANDS;
        let is_typed = !arg.origin.expanded && !arg.origin.listed;
        let word = if words.len() >= MAX_WORDS || arg.is_empty() {
            None
        } else if is_typed && is_plain(name) && (is_option || in_subcommands) {
            Some(name.to_owned())
        } else if is_said(arg) {
            Some(arg.text.clone())
        } else {
            loss.filter(|_| takes_paths).and_then(|loss| lost_path(arg, loss, step))
        };
        if word.is_some() || words.last().is_some_and(|last| last != "…") {
            words.push(word.unwrap_or("…".to_owned()));
        }
    }
    words.join(" ")
}

/// The operand as a reason shows it, if it is a path that holds what is lost.
fn lost_path(arg: &Word, loss: &Loss, Step { call, world, .. }: &Step) -> Option<String> {
    let path = world.resolve(&call.folder, arg);
    let named = match &loss.detail {
        Detail::Path(named) | Detail::Vital(_, _, named) | Detail::Guarded(_, named) => Some(named),
        _ => None,
    };
    let is_lost = path.is_known() && loss.paths.iter().chain(named).any(|lost| lost.is_in(&path));
    is_lost.then(|| if arg.origin.expanded { world.display(&path) } else { arg.text.clone() })
}

fn is_plain(text: &str) -> bool {
    text.bytes().all(|byte| byte.is_ascii_alphabetic() || b"-_:".contains(&byte))
}

/// `reset --hard` of `git -C api reset --hard`: options with a value before a subcommand go.
fn without_leading_options(call: &Invocation) -> &[Word] {
    let tools = balk_rules::trimmed_tools(&call.program);
    let mut takes_value: Vec<String> = tools.flat_map(|tool| tool.program.takes_value).collect();
    if call.program == "git" {
        takes_value.extend(["-C", "-c", "--git-dir", "--work-tree"].map(str::to_owned));
    }
    let mut rest = &call.args[..];
    loop {
        rest = match rest {
            [option, _, after @ ..] if takes_value.contains(&option.text) => after,
            [option, after @ ..] if option.starts_with("--") && option.contains('=') => after,
            [first, ..] if !first.starts_with('-') && is_plain(first) => return rest,
            _ => return &call.args,
        };
    }
}

/// A redirect, or a client's file tool, is quoted as the shell would spell it.
fn without_program(step: &Step) -> String {
    let (operator, target) = match &step.event {
        Event::File(FileEffect::Write { target, mode: WriteMode::Append, .. }, _) => (">>", target),
        Event::File(FileEffect::Write { target, mode: WriteMode::Edit, .. }, _) => ("edit", target),
        Event::File(FileEffect::Write { target, .. }, _) => (">", target),
        Event::File(FileEffect::Delete { targets, .. }, _) if !targets.is_empty() => {
            ("rm", &targets[0])
        }
        Event::File(FileEffect::Move { from, .. }, _) => ("mv", from),
        _ => return String::new(),
    };
    format!("{operator} {}", step.world.display(&target.path))
}
