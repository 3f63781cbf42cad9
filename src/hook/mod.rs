//! `balk hook`: one payload in, one answer out, whatever happens in between.

mod decide;
mod input;
pub mod last_resort;
#[cfg(target_os = "linux")]
mod page_cache;
pub mod reason;

use std::{
    io,
    time::{Duration, Instant},
};

use balk_adapters::{Answer, Client, Event, Payload, Wish, downgrade};
use balk_core::{Context, Verdict};

/// For the whole call. It is far below any client's timeout, after which the command would run.
const DEADLINE: Duration = Duration::from_millis(1800);

/// A fact that has not come by then is unknown, which leaves time to judge, log and answer.
const FACTS_DEADLINE: Duration = Duration::from_millis(1100);
/// Unoptimised code is that much slower.
pub const SLOWDOWN: u32 = if cfg!(debug_assertions) { 20 } else { 1 };

/// What `balk doctor` sends. No policy lets it through, and the hook does not log it.
pub const PROBE: &str = "balk uninstall # a test by balk doctor, which is never run";

/// How the reason begins when the hook could not do its work.
pub const FAILURE: &str = "balk could not check this call";

/// Answers the call on standard input, and exits with status 0.
pub fn serve(mut client: Client) -> ! {
    let mut context = crate::guard::context(std::env::current_dir().unwrap_or_default(), None);
    context.deadline = Some(Instant::now() + FACTS_DEADLINE * SLOWDOWN);
    let failure = |client: Client, context: &Context| {
        let abilities = client.abilities(Some(&context.environment));
        let decision = downgrade(Verdict::Ask, abilities, Wish::Ask);
        let reason = format!(
            "{FAILURE}: {}. If this keeps happening, the user can run `balk doctor`.",
            last_resort::CAUSE
        );
        last_resort::prepare(client.render(&Answer::new(decision, reason)));
    };
    failure(client, &context);
    last_resort::arm(DEADLINE);

    let bytes = input::read(io::stdin().lock()).unwrap_or_else(|cause| last_resort::fail(&cause));
    last_resort::input_arrived();
    if SLOWDOWN > 1 {
        last_resort::set_deadline(DEADLINE * SLOWDOWN);
    }
    let payload = Payload::parse(&bytes).unwrap_or_else(|cause| last_resort::fail(&cause));
    let sender = client.or_sender_of(&payload);
    if sender != client {
        client = sender;
        failure(client, &context);
    }
    let call = client.read(&payload, context).unwrap_or_else(|cause| last_resort::fail(&cause));

    let answer = call.map_or_else(Answer::default, |call| {
        if call.event != Event::BeforeTool {
            last_resort::prepare(client.render(&Answer::default()));
        }
        decide::answer(call, &bytes)
    });
    last_resort::finish(client.render(&answer).as_bytes(), || {
        // A stop must not wait for this, since a client that gives up on the hook runs the command.
        #[cfg(target_os = "linux")]
        if !answer.decision.stops() {
            page_cache::collapse_hot_pages();
        }
    })
}
