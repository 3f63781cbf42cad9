//! The driver: holds each invocation's effects against the world, then lays them over it.

use std::{path::PathBuf, time::Duration};

use crate::loss::{self, Detail, Event, Loss, Step};
use crate::model::{
    Action, Body, Cause, Code, Effect, Env, FileEffect, Invocation, Judgement, McpCall, Memory,
    Outcome, Plan, Request, RuleId, WriteMode, has_hole,
};
use crate::shell::{self, Host};
use crate::{
    policy, programs, report,
    settings::Settings,
    world::{Unreadable, World},
};

/// How long the analysis may go on after the deadline for facts.
const OVERTIME: Duration = Duration::from_millis(400);
/// How many calls are still read after that, so that a short command is always read whole.
const MAX_LATE_CALLS: usize = 100;

/// Judges a request against the disk as it is now. It runs no part of it and writes nothing.
pub fn analyze(request: &Request, settings: &Settings) -> Judgement {
    Analysis::new(request, settings).judge()
}

/// A request that has been worked out once, and can give its plan and its judgement.
///
/// ```
/// use balk_core::{Analysis, Request, Resource, Settings, Verdict};
///
/// let request = Request::bash("dropdb -h db.example.com shop", std::env::current_dir()?);
/// let analysis = Analysis::new(&request, &Settings::default());
///
/// assert!(matches!(analysis.plan().losses[0].resources[0], Resource::Target { .. }));
/// assert_eq!(analysis.judge().verdict, Verdict::Ask);
/// # Ok::<(), std::io::Error>(())
/// ```
pub struct Analysis {
    action: Action,
    world: World,
    driver: Driver,
}

impl Analysis {
    /// Works the request out against the disk as it is now.
    pub fn new(request: &Request, settings: &Settings) -> Analysis {
        let world = World::new(request.context.clone(), settings.clone());
        let mut driver = Driver::through(request, &world);
        // The first pass leaves costly output unknown, such as that of `find` or `git ls-files`.
        if driver.needs_exact_output && world.look_closer() {
            let first = std::mem::replace(&mut driver, Driver::through(request, &world));
            // The second pass may not have reached what the first one found.
            if driver.late_calls > MAX_LATE_CALLS {
                driver.steps.extend(first.steps);
            }
        }
        loss::spare_backed_up(&mut driver.steps);
        Analysis { action: request.action.clone(), world, driver }
    }

    /// Whether it surely changes no file. This is cheaper than a look at the plan.
    pub fn only_reads(&self) -> bool {
        let Driver { steps, writes_unseen, writes_elsewhere, .. } = &self.driver;
        !writes_unseen && !writes_elsewhere && steps.iter().all(|step| step.changes().is_empty())
    }

    /// Whether it starts a job with `&`, and neither waits for a job nor kills one after that.
    pub fn leaves_a_job(&self) -> bool {
        self.driver.leaves_a_job
    }

    /// The top of the project. There is none in home, in a temp folder or in a system folder.
    pub fn project(&self) -> Option<PathBuf> {
        loss::project(&self.world)
    }

    /// What it would lose, change and make.
    pub fn plan(&self) -> Plan {
        let mut plan = loss::plan(&self.driver.steps);
        plan.writes_unseen |= self.driver.writes_unseen;
        // `createdb trial || true` also succeeds where the database was there before.
        let each_way = self.driver.ends.iter().map(loss::created);
        plan.created = each_way.reduce(|one, other| &one & &other).into_iter().flatten().collect();
        plan
    }

    /// The policy's verdict on the plan, as for a conversation that has saved and made nothing.
    pub fn judge(&self) -> Judgement {
        report::judgement(policy::stops(&self.driver.steps, &self.action, None), &self.world)
    }

    /// The policy's verdict on the plan, given what is saved and whose it is.
    pub fn judge_with(&self, memory: &dyn Memory) -> Judgement {
        report::judgement(
            policy::stops(&self.driver.steps, &self.action, Some(memory)),
            &self.world,
        )
    }
}

#[derive(Default)]
struct Driver {
    steps: Vec<Step>,
    /// Each world that the command may leave if it succeeds.
    ends: Vec<World>,
    /// The request, if it is the call of an MCP tool.
    mcp: Option<McpCall>,
    /// Some program may write to more than the steps show.
    writes_unseen: bool,
    /// Something changes that is no step's path: a repository, a database, a new folder.
    writes_elsewhere: bool,
    leaves_a_job: bool,
    /// There is a loss, or a call that acts on unknown input. Output that was skipped may matter.
    needs_exact_output: bool,
    /// How many calls were reached after the overtime had run out.
    late_calls: usize,
}

impl Driver {
    fn through(request: &Request, world: &World) -> Driver {
        let mut driver = Driver::default();
        let start = Invocation {
            folder: request.context.folder.to_string_lossy().into_owned(),
            env: Env::new(request.context.environment.clone()),
            ..Invocation::default()
        };
        match &request.action {
            Action::Run { command, dialect } => {
                let body = Body::Script {
                    dialect: *dialect,
                    text: command.as_str().into(),
                    args: vec!["bash".into()],
                };
                driver.ends = shell::walk(&Code::new(&start, body), world.clone(), &mut driver);
            }
            Action::Mcp(call) => {
                driver.mcp = Some(call.clone());
                // The walker takes up what the tool runs or prints, as it does for a program.
                let code = Code::command(&start, vec![call.name().into()]);
                shell::walk(&code, world.clone(), &mut driver);
            }
            Action::Files(actions) => {
                driver.record(Event::Start, &start, world);
                let mut world = world.clone();
                for action in actions {
                    for effect in programs::file_tools::effects(action, &start.folder, &world) {
                        world = driver.apply(&effect, &start, &world);
                    }
                }
            }
        }
        driver.record_unreadable_to_shell(&start, world);
        driver
    }

    /// Whether the call is left unread, so that the hook can still log and answer in time.
    /// The first such call is an ask, even in a stored script, and what was found before stands.
    fn is_too_late_for(&mut self, call: &Invocation, world: &World) -> bool {
        if world.context().deadline.is_some_and(|deadline| deadline.elapsed() > OVERTIME) {
            self.late_calls += 1;
        }
        if self.late_calls == MAX_LATE_CALLS + 1 {
            let loss = Loss::of(RuleId::BALK_LIMIT).because(Cause::Unknown);
            self.record(Event::Other(vec![loss]), call, world);
            self.writes_unseen = true;
        }
        self.late_calls > MAX_LATE_CALLS
    }

    /// The shell reads a file by itself for `source`. `X=$(sudo cat file)` is only an unknown value.
    fn record_unreadable_to_shell(&mut self, call: &Invocation, world: &World) {
        let unreadable = world.take_unreadable_file().filter(|file| !file.is_piped);
        self.record_unreadable(unreadable, call, world);
    }

    /// A script, a task or a setting that cannot be read may do anything.
    fn record_unreadable(&mut self, file: Option<Unreadable>, call: &Invocation, world: &World) {
        if let Some(file) = file {
            let loss = Loss::new(RuleId::BALK_LIMIT, Detail::Unreadable(file.path));
            self.record(Event::Other(vec![loss.because(Cause::Unknown)]), call, world);
        }
    }

    fn record(&mut self, event: Event, call: &Invocation, world: &World) {
        self.steps.push(Step { event, call: call.clone(), world: world.clone() });
    }
}

impl Host for Driver {
    fn start(&mut self, call: &Invocation, world: &World) -> Outcome {
        if self.is_too_late_for(call, world) {
            return Outcome::default();
        }
        // A step keeps a copy of the call, and a huge command has many long ones.
        if policy::may_list(call, world) {
            self.record(Event::Start, call, world);
        }
        self.record_unreadable_to_shell(call, world);
        let outcome = match &self.mcp {
            Some(mcp) if call.command.text == mcp.name() => {
                programs::mcp::outcome(mcp, call, world)
            }
            _ => programs::outcome(call, world),
        };
        let unreadable = world.take_unreadable_file().filter(|_| !outcome.only_reads);
        self.record_unreadable(unreadable, call, world);
        if !outcome.files_read.is_empty() {
            self.record(Event::Read(outcome.files_read.clone()), call, world);
        }
        let acts = !outcome.changes.is_empty() || outcome.effects.iter().any(depends_on_input);
        // A shell that is fed unknown text has no effect yet, as in `git for-each-ref … | sh`.
        let may_run_input =
            outcome.effects.is_empty() && !outcome.only_reads && call.stdin.is_some();
        self.needs_exact_output |= may_run_input || (acts && has_unknown_input(call));
        self.writes_unseen |= !outcome.only_reads;
        self.writes_elsewhere |= !outcome.changes.is_empty();
        self.leaves_a_job &= !matches!(call.program.as_str(), "wait" | "kill" | "pkill");
        outcome
    }

    fn leave_running(&mut self) {
        self.leaves_a_job = true;
    }

    fn apply(&mut self, effect: &Effect, call: &Invocation, world: &World) -> World {
        let located =
            self.mcp.as_ref().and_then(|it| programs::mcp::located(effect, it, call, world));
        let effect = located.as_ref().unwrap_or(effect);
        let mut losses = if !call.trail.unread {
            loss::losses(effect, world)
        } else if is_destructive(effect, world) {
            vec![Loss::of(RuleId::BALK_UNREAD)]
        } else {
            Vec::new()
        };
        losses.iter_mut().for_each(|loss| loss.hide_passwords_of(call));
        self.needs_exact_output |= losses.iter().any(|loss| loss::is_wanted(&loss.rule, world));
        self.needs_exact_output |= losses.iter().any(|loss| loss.unresolved);
        // A limit and an unknown program both mean code that was not read.
        self.writes_unseen |= matches!(effect, Effect::Hazard(_)) || call.trail.unread;
        self.writes_elsewhere |= matches!(effect, Effect::Git(_) | Effect::Destroy(_));
        match effect {
            Effect::File(effect) => self.record(Event::File(effect.clone(), losses), call, world),
            _ if losses.is_empty() => {}
            _ => self.record(Event::Other(losses), call, world),
        }
        world.after(effect)
    }
}

/// A wrapper such as `xargs` only hands its input on, to a call that is looked at in its turn.
fn depends_on_input(effect: &Effect) -> bool {
    !matches!(effect, Effect::Run(code) if matches!(code.body, Body::Command(_)))
}

fn has_unknown_input(call: &Invocation) -> bool {
    call.stdin.is_some() || has_hole(&call.folder) || call.args.iter().any(|arg| has_hole(arg))
}

/// Whether an effect that was guessed from text that cannot be parsed is worth a question.
fn is_destructive(effect: &Effect, world: &World) -> bool {
    match effect {
        Effect::Git(effect) => loss::is_destructive_in_git(&effect.risk),
        Effect::File(FileEffect::Delete { .. }) | Effect::Destroy(_) => true,
        Effect::File(FileEffect::Permissions { recursive, .. }) => *recursive,
        Effect::File(FileEffect::Write { target, mode, .. }) => {
            target.listed && *mode == WriteMode::Replace
        }
        Effect::Hazard(hazard) => !hazard.unresolved && loss::is_wanted(&hazard.rule, world),
        Effect::File(_) | Effect::Expose(..) | Effect::Run(_) => false,
    }
}
