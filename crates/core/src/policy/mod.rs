//! From the steps of a plan to the reasons to stop.

mod lists;
mod memory;
mod paths;
mod scope;

use balk_rules::{Harm, Rule};

pub(crate) use self::lists::may_list;
use self::scope::PolicyView;
use crate::loss::{Loss, Step, is_wanted};
use crate::model::{Action, Memory, Verdict};
use crate::settings::{Listed, PolicyFile, Setting, usual_verdict};
use crate::world::World;

/// One reason to stop, before it is put into words.
pub(crate) struct Stop<'a> {
    pub verdict: Verdict,
    pub step: &'a Step,
    pub ground: Ground<'a>,
    /// No policy can lower it.
    pub locked: bool,
    /// Whether all that it loses has been saved. `None` if there is no memory to ask.
    pub undoable: Option<bool>,
}

pub(crate) enum Ground<'a> {
    Loss(Box<(Loss, Option<Rule>)>),
    /// The call is on a policy file's `ask` or `deny` list.
    Listed(&'a Listed, &'a PolicyFile),
}

pub(crate) fn stops<'a>(
    steps: &'a [Step],
    action: &Action,
    memory: Option<&dyn Memory>,
) -> Vec<Stop<'a>> {
    let mut stops = Vec::new();
    for step in steps {
        stops.extend(listed(step, action));
        let unsaved = memory.and_then(|memory| memory::left_out(step, memory));
        for loss in step.losses().iter().chain(&unsaved) {
            stops.extend(weigh(loss, step, action, memory));
        }
    }
    stops
}

/// Holds a call against the policy's own lists.
fn listed<'a>(step: &'a Step, action: &Action) -> Vec<Stop<'a>> {
    let Step { call, world, .. } = step;
    let mut stops = Vec::new();
    for file in world.settings().files() {
        let view = PolicyView { call, world, file, paths: &[] };
        for setting in file.in_force() {
            if let Setting::Listed(listed) = setting
                && listed.verdict != Verdict::Pass
                && lists::catches(listed, step, action, &view)
            {
                let ground = Ground::Listed(listed, file);
                let verdict = listed.verdict;
                stops.push(Stop { verdict, step, ground, locked: false, undoable: None });
            }
        }
    }
    stops
}

fn weigh<'a>(
    loss: &Loss,
    step: &'a Step,
    action: &Action,
    memory: Option<&dyn Memory>,
) -> Option<Stop<'a>> {
    let world = &step.world;
    // In a script that was already on disk, only what is known to be destructive counts. That does
    // not excuse what balk would have known but for a failed look, such as a git that was too slow.
    let is_excused = loss.unresolved && step.call.trail.stored && !world.has_failed_to_look();
    if is_excused || !is_wanted(&loss.rule, world) {
        return None;
    }
    let rule = world.settings().rule(loss.rule.as_str());
    let verdict = rule.as_ref().map_or(Verdict::Ask, |rule| verdict(rule, loss, step, action));
    let locked = rule.as_ref().is_some_and(|rule| rule.locked && is_trusted(&rule.id, world));
    let loss = match (verdict, memory) {
        (Verdict::Pass, _) => return None,
        (Verdict::Ask, Some(memory)) if !locked => memory::still_asked(loss, memory, world)?,
        _ => loss.clone(),
    };
    let undoable = memory.map(|memory| memory::is_undoable(&loss, memory));
    let ground = Ground::Loss(Box::new((loss, rule)));
    Some(Stop { verdict, step, ground, locked, undoable })
}

/// The rule's verdict after each policy file has had its say.
fn verdict(rule: &Rule, loss: &Loss, step: &Step, action: &Action) -> Verdict {
    let Step { call, world, .. } = step;
    // Such a rule is about production alone, so no setting reaches any other target.
    if rule.effect == Harm::Disrupt && !loss.is_production() {
        return Verdict::Pass;
    }
    let settings = world.settings();
    let is_off = rule.strict && !settings.strict_preset;
    let usual = if is_off { Verdict::Pass } else { usual_verdict(rule, loss.is_production()) };

    let mut verdict = usual;
    for (index, file) in settings.files().iter().enumerate() {
        let may_lower = settings.may_lower(index, &rule.id);
        let view = PolicyView { call, world, file, paths: &loss.paths };
        let lifts = |setting: &Setting| {
            matches!(setting, Setting::Listed(listed)
                if lists::lifts(listed, loss, usual, (step, action), &view))
        };
        verdict = match view.verdict_for(&rule.id, verdict, loss.is_production()) {
            _ if may_lower && file.in_force().any(lifts) => Verdict::Pass,
            Some(wanted) if may_lower || wanted > verdict => wanted,
            _ => verdict,
        };
    }
    if rule.locked { verdict.max(usual) } else { verdict }
}

/// Whether the rule is built in, or comes from a file that the user has accepted.
pub(crate) fn is_trusted(id: &str, world: &World) -> bool {
    let settings = world.settings();
    settings.own_rule(id).is_none_or(|(index, _)| settings.files()[index].trusted)
}
