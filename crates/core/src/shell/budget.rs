//! Limits on the walker's work. They count steps, so a busy machine gives the same verdict.

use super::{Walker, state::State};
use crate::model::Hazard;

const STEPS: usize = 60_000;
/// For all scripts that were on disk together. Past it they are left unread, without an alarm.
const STORED_STEPS: usize = 30_000;
/// What a stored script still gets when those before it have spent all the rest.
const RESERVE_STEPS: usize = 2_000;
const DEPTH: usize = 100;
/// How much text counts as one step when it is copied, and when it is parsed.
pub(super) const BYTES_COPIED: usize = 512;
pub(super) const BYTES_PARSED: usize = 64;

#[derive(Default)]
pub(super) struct Budget {
    typed: usize,
    stored: usize,
}

impl Walker<'_> {
    /// Whether the work may be done. If not, the limit is reported.
    pub(super) fn spend(&mut self, steps: usize, state: &State) -> bool {
        if self.frame.depth > DEPTH {
            self.report_limit(&format!("more than {DEPTH} levels of nesting"), state);
            return false;
        }
        let had_some = self.steps_left() > 0;
        let spent =
            if self.frame.trail.stored { &mut self.budget.stored } else { &mut self.budget.typed };
        *spent = spent.saturating_add(steps);
        if had_some && self.steps_left() == 0 {
            self.report_limit(&format!("more than {STEPS} steps of evaluation"), state);
        }
        self.steps_left() > 0
    }

    /// A stored script pays at most half of the steps left, so that a long one's start is still
    /// walked. Typed code pays in full, or `eval eval eval …` would keep a tree for many levels.
    pub(super) fn pay_for_parsing(&mut self, text: &str, state: &State) {
        let steps = text.len() / BYTES_PARSED;
        let most = if self.frame.trail.stored { self.steps_left() / 2 } else { steps };
        self.spend(steps.min(most), state);
    }

    /// Keeps `./long.sh; ./other.sh` from hiding the second script. The command itself pays.
    pub(super) fn before_script(&mut self, stored: Option<bool>, state: &State) {
        let leaves_typed_code = stored == Some(true) && !self.frame.trail.stored;
        let is_spent = self.budget.stored > STORED_STEPS - RESERVE_STEPS;
        if leaves_typed_code && is_spent && !self.is_short_of_steps() {
            self.spend(RESERVE_STEPS, state);
            self.budget.stored = STORED_STEPS - RESERVE_STEPS;
        }
    }

    /// Whether a loop must stop going turn by turn, to leave steps for the commands after it.
    pub(super) fn is_short_of_steps(&self) -> bool {
        self.steps_left() < STORED_STEPS / 2
    }

    pub(super) fn report_limit(&mut self, limit: &str, state: &State) {
        self.report(Hazard::of_limit(limit), state);
    }

    fn steps_left(&self) -> usize {
        if self.frame.trail.stored {
            STORED_STEPS.saturating_sub(self.budget.stored)
        } else {
            STEPS.saturating_sub(self.budget.typed)
        }
    }
}
