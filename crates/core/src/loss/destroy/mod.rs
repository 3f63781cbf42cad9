//! What destroying something at a target would lose.

mod class;
mod listed;
mod own;

use balk_rules::{Harm, Tool};

pub(crate) use self::{
    class::{TargetClass, shows_production},
    own::{created, is_own},
};
use super::{Detail, Loss};
use crate::model::{Hazard, Invocation, Resource, Target, Word, is_hole, shown};
use crate::world::World;

const MAX_NAME_BYTES: usize = 120;
/// `can_be_shown` refuses it, so a reason leaves it out.
const HIDDEN_NAME: &str = "[redacted]";

pub(super) fn loss(hazard: Hazard, target: &Target, world: &World) -> Option<Loss> {
    let target = located(target, world);
    let class = TargetClass::of(&target, world);
    let harm = world.settings().rule(hazard.rule.as_str()).map(|rule| rule.effect);
    if harm == Some(Harm::DestroyData) && class == TargetClass::Disposable {
        return None;
    }
    let created = created(world);
    let is_declared =
        class != TargetClass::Production && listed::is_disposable(&hazard, &target, world);
    if is_declared || is_own(&target, world, |key| created.contains(key)) {
        return None;
    }
    let names = target.clues.iter().filter(|clue| can_be_shown(&clue.name));
    let resource = Resource::Target { names: names.map(|clue| shown(&clue.name)).collect() };
    let (rule, unresolved) = (hazard.rule.clone(), hazard.unresolved);
    let loss = Loss::new(rule, Detail::Target(hazard, target, class)).with(resource);
    Some(Loss { unresolved, ..loss })
}

impl Loss {
    /// Takes a password out of the target's names. In `mysql -p $DB_PASS`, the space makes the
    /// password the database's name. The target's class was worked out with the real name.
    pub fn hide_passwords_of(&mut self, call: &Invocation) {
        let Detail::Target(_, target, _) = &mut self.detail else { return };
        let mut passwords = Vec::new();
        let mut follows_password_option = false;
        for arg in &call.args {
            if arg.origin.password || (follows_password_option && arg.origin.expanded) {
                passwords.push(arg.text.as_str());
            }
            follows_password_option = takes_attached_password(call, arg);
        }
        let mut names: Vec<_> = target.clues.iter_mut().map(|clue| &mut clue.name).collect();
        for resource in &mut self.resources {
            if let Resource::Target { names: planned } = resource {
                names.extend(planned);
            }
        }
        for name in names.into_iter().filter(|name| passwords.contains(&name.as_str())) {
            *name = HIDDEN_NAME.to_owned();
        }
    }
}

/// Whether `arg` is an option whose password should have been attached to it.
fn takes_attached_password(call: &Invocation, arg: &Word) -> bool {
    let attaches = |tool: Tool| tool.program.attached_value.contains(&arg.text);
    arg.text == "--password"
        || (arg.text == "-p" && balk_rules::trimmed_tools(&call.program).any(attaches))
}

/// `target` with the names of the host or container where the command runs.
fn located(target: &Target, world: &World) -> Target {
    let mut target = target.clone();
    target.clues.extend(world.remote().into_iter().flat_map(|remote| remote.clues.clone()));
    target
}

/// What does not look like a name may be a misread secret.
pub(crate) fn can_be_shown(name: &str) -> bool {
    let is_plain = |c: char| c.is_alphanumeric() || is_hole(c) || "._-/:~ *".contains(c);
    name.len() <= MAX_NAME_BYTES && name.chars().all(is_plain) && !name.chars().all(is_hole)
}
