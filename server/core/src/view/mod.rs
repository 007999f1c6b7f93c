//! What an editor or a report shows besides problems: lenses, hovers, traces and timelines.

pub mod assist;
pub mod buffer;
pub mod feature_lens;
pub mod lens;
pub mod timeline;
pub mod trace;
