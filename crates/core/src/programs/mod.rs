//! From an invocation to its outcome.

mod catalog;
mod credentials;
mod database;
pub(crate) mod file_tools;
mod files;
mod git;
mod guard;
mod inline;
mod machine;
pub(crate) mod mcp;
mod network;
pub(crate) mod options;
mod places;
pub(crate) mod powershell;
mod readers;
mod shells;
mod target;
mod tasks;
pub(crate) mod text;

use std::borrow::Cow;

use balk_rules::Tool;

use crate::model::{Effect, Invocation, Outcome, program_name};
use crate::world::World;

pub(crate) fn outcome(call: &Invocation, world: &World) -> Outcome {
    let mut outcome = Outcome::default();
    let mut is_known = false;
    for read in readers::outcomes(call, world) {
        outcome.absorb(read);
        is_known = true;
    }
    for tool in rule_files(call, world).filter(|tool| !tool.program.mcp) {
        outcome.absorb(catalog::outcome(&tool, call, world));
        outcome.only_reads |= catalog::only_reads(&tool.program, call) && is_installed(call);
        is_known |= catalog::covers_program(&tool);
    }
    if !is_known {
        outcome.effects.extend(catalog::fallback(call, world));
    }
    outcome.effects.extend(credentials::typed(call));
    outcome.effects.extend(added_rules(call, world, |tool| !tool.program.mcp));
    outcome
}

/// The built-in files that name the program, and the user's own descriptions of it.
fn rule_files<'a>(call: &'a Invocation, world: &'a World) -> impl Iterator<Item = Cow<'a, Tool>> {
    let own = world.described_tools().iter();
    let own = own.filter(|tool| tool.program.names.contains(&call.program));
    balk_rules::trimmed_tools(&call.program).map(Cow::Owned).chain(own.map(Cow::Borrowed))
}

/// What the rules that a policy adds find. They may come from an untrusted project, so they
/// make no program known and change nothing that a later part of the command will see.
fn added_rules(call: &Invocation, world: &World, applies: fn(&Tool) -> bool) -> Vec<Effect> {
    let added = world.added_tools().iter().filter(|tool| applies(tool));
    let added = added.filter(|tool| tool.program.names.contains(&call.program));
    let effects = added.flat_map(|tool| catalog::outcome(tool, call, world).effects);
    effects.filter(|effect| matches!(effect, Effect::Destroy(_) | Effect::Hazard(_))).collect()
}

/// `./ls` is the project's own script, whatever `ls` does.
fn is_installed(call: &Invocation) -> bool {
    let folders = ["/bin/", "/sbin/", "/usr/", "/opt/homebrew/"];
    !call.command.contains('/') || folders.iter().any(|folder| call.command.starts_with(folder))
}

/// Whether code or a built-in rule file describes the program that `command` names.
fn is_known_program(command: &str) -> bool {
    let name = program_name(command);
    readers::has_row(&name) || balk_rules::trimmed_tools(&name).any(|tool| !tool.program.mcp)
}
