//! The journal and the ledger in format 1. Nothing here decides anything.

pub mod actor;
pub mod base;
pub mod concern;
pub mod feature_record;
pub mod journal;
pub mod ledger;
pub mod miss;
pub mod record;
pub mod round;
