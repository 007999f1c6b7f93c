//! The journal and the ledger in format 1. Nothing here decides anything.

pub mod actor;
pub mod base;
pub mod comparison;
pub mod feature_record;
pub mod finding;
pub mod journal;
pub mod ledger;
pub mod probes;
pub mod record;
pub mod replay_miss;
pub mod round;
pub mod shelf;
pub mod subject;
pub mod suite;
