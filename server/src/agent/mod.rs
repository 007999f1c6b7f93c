//! Serves coding agents: their hooks, and MCP.

pub mod mcp;
mod payload;

use ambit_core::agent::{Moment, Reply};
use ambit_core::basics::text;
use ambit_core::runtime::Runtime;
use ambit_engine::use_case::Call;
use payload::Dialect;
use serde_json::{Value, json};
use std::io::Read;

const MAX_PAYLOAD_BYTES: u64 = 256 << 20;

/// The answer to the payload on standard input. A hook always exits 0, since runtimes disagree on
/// what any other code means.
pub fn hook(runtime: Runtime) -> Value {
    let mut bytes = vec![];
    let _ = std::io::stdin().take(MAX_PAYLOAD_BYTES).read_to_end(&mut bytes);
    let json = text::decode(&bytes);
    let Some(payload) = payload::parse(&json).or_else(|| payload::salvage(&json)) else {
        eprintln!("`ambit hook` reads an agent's JSON on standard input. `ambit setup` installs it.");
        return json!({});
    };
    let Some(moment) = payload::moment(&payload) else { return json!({}) };
    let call = Call { runtime, session: payload::session(&payload), folder: payload::folder(&payload), moment };
    let reply =
        std::panic::catch_unwind(|| ambit_engine::use_case::hook(&call)).unwrap_or_else(|_| match call.moment {
            Moment::BeforeEdit(_) => Reply::Deny(
                "Ambit hit an internal error, so it allows no edit. Ask the user to run `ambit doctor`.".into(),
            ),
            _ => Reply::Nothing,
        });
    Dialect::of(&payload).render(&payload, reply)
}
