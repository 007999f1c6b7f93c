//! Tells a builder of edits that are made in its copy.

use super::{Builder, Place};
use ambit_core::stored::base::Overlay;

impl Builder<'_> {
    /// The copy now has these entries. Each build may be due again, and no install is.
    pub fn take_in_edits(&mut self, entries: Overlay) {
        match &mut self.place {
            Place::Stage(instead) | Place::Variant(instead) => instead.extend(entries),
            Place::Copy => self.place = Place::Variant(entries),
            Place::WorkTree | Place::Ruined => {}
        }
        self.built.clear();
    }
}
