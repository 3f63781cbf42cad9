//! Whether an item of the `deny`, `ask` or `pass` list applies to a step.

use std::iter::successors;

use super::paths::{PathGlob, read_by};
use super::scope::PolicyView;
use crate::loss::{Event, Loss, Step};
use crate::model::{Action, FsPath, Invocation, PathAction, RuleId, Verdict};
use crate::settings::{Listed, Setting, Subject};
use crate::world::{World, wildcard_match};

/// Whether an item of some list may stop the call as it starts, before it has any effect.
pub(crate) fn may_list(call: &Invocation, world: &World) -> bool {
    world.settings().in_force().any(|setting| {
        let Setting::Listed(listed) = setting else { return false };
        match &listed.pattern.subject {
            Subject::Command(command) => command.catches(call),
            Subject::Mcp(_) | Subject::Read(_) => true,
            Subject::Change(_) => false,
        }
    })
}

/// Whether an item of the `deny` or `ask` list stops the step.
pub(super) fn catches(listed: &Listed, step: &Step, action: &Action, view: &PolicyView) -> bool {
    let Step { event, call, world } = step;
    // A file tool's or an MCP tool's own call is no command, though it may start some.
    let is_tool = call.program.is_empty() || call.program.starts_with("mcp__");
    let is_named = match (&listed.pattern.subject, event) {
        (Subject::Command(command), Event::Start) => {
            !is_tool && command.catches(call) && !only_helps(call)
        }
        (Subject::Mcp(_), Event::Start) => is_tool && names_tool(listed, action),
        (Subject::Read(glob), Event::Start) => {
            read_by(call, action, world).iter().any(|it| PathGlob::new(glob, world).catches(it))
        }
        (Subject::Read(glob), Event::Read(paths)) => {
            paths.iter().any(|path| PathGlob::new(glob, world).catches(path))
        }
        (Subject::Change(glob), Event::File(..)) => {
            let glob = PathGlob::new(glob, world);
            step.changes().iter().any(|(path, action, _)| {
                let takes_contents = matches!(action, PathAction::Delete | PathAction::MoveAway);
                glob.catches(path) || (takes_contents && glob.starts_in(path))
            })
        }
        _ => false,
    };
    is_named && view.may_be_in_scope_of(listed)
}

/// Whether an item of the `pass` list lifts a loss, whose rule gives `usual` without a policy.
pub(super) fn lifts(
    listed: &Listed,
    loss: &Loss,
    usual: Verdict,
    (step, action): (&Step, &Action),
    view: &PolicyView,
) -> bool {
    if listed.verdict != Verdict::Pass || !takes_rule(listed, loss, usual) {
        return false;
    }
    let Step { call, world, .. } = step;
    let covers_all = |glob: &str, paths: &[FsPath]| {
        !paths.is_empty() && paths.iter().all(|path| PathGlob::new(glob, world).covers(path))
    };
    let is_named = match &listed.pattern.subject {
        Subject::Command(command) if listed.rules.is_empty() => command.covers(call),
        Subject::Command(command) => {
            let mut callers = successors(Some(call), |call| call.trail.caller.as_deref());
            callers.any(|call| command.covers(call))
        }
        Subject::Mcp(_) => names_tool(listed, action),
        Subject::Read(glob) => {
            let is_shown =
                [RuleId::SECRETS_PRINT, RuleId::SECRETS_READ_DOTENV].contains(&loss.rule);
            is_shown && covers_all(glob, &read_by(call, action, world))
        }
        Subject::Change(glob) if loss.paths.is_empty() => {
            let changed: Vec<FsPath> = step.changes().into_iter().map(|(path, ..)| path).collect();
            covers_all(glob, &changed)
        }
        Subject::Change(glob) => {
            matches!(step.event, Event::File(..)) && covers_all(glob, &loss.paths)
        }
    };
    is_named && view.is_surely_in_scope_of(listed)
}

/// An item with `rules` never lifts a deny on production. It lifts any other deny, and an ask
/// about production, only by the rule's exact id.
fn takes_rule(listed: &Listed, loss: &Loss, usual: Verdict) -> bool {
    let id = loss.rule.as_str();
    let is_exact = listed.rules.iter().any(|rule| rule == id);
    match (usual == Verdict::Deny, loss.is_production()) {
        _ if listed.rules.is_empty() => true,
        (true, true) => false,
        (true, false) | (false, true) => is_exact,
        (false, false) => listed.rules.iter().any(|ids| wildcard_match(ids, id)),
    }
}

fn names_tool(listed: &Listed, action: &Action) -> bool {
    match (&listed.pattern.subject, action) {
        (Subject::Mcp(pattern), Action::Mcp(call)) => pattern.matches(&call.server, &call.tool),
        _ => false,
    }
}

/// `--help` after nothing but subcommands, where it cannot be an option's value.
fn only_helps(call: &Invocation) -> bool {
    let mut args = call.args.iter();
    args.next_back().is_some_and(|last| &**last == "--help")
        && args.all(|arg| !arg.starts_with('-'))
}
