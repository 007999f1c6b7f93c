//! What the approval of a plan holds of each of its documents.

use super::{Document, IdKind, id_key, meaning};
use crate::basics::id::Digest;
use crate::basics::text::squeeze;
use serde::{Deserialize, Serialize};

/// No digest changes with line ends, wrapping or comments.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Digests {
    /// Of the text as it is typed.
    pub whole: Digest,
    /// This one leaves out the wording of the requirements, which the approvals of tasks hold.
    pub frame: Digest,
    /// The same two of what the text says, however it is typed. Ambit 0.1 recorded none.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub meaning: Option<Meanings>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Meanings {
    pub whole: Digest,
    pub frame: Digest,
}

impl Document {
    pub fn digests(&self) -> Digests {
        if self.fault.is_some() {
            return Digests::default();
        }
        let meaning = Meanings { whole: meaning::digest(&self.rendering.text), frame: self.meaning_of_frame() };
        Digests { meaning: Some(meaning), ..self.typed_digests() }
    }

    pub fn typed_digests(&self) -> Digests {
        if self.fault.is_some() {
            return Digests::default();
        }
        Digests { whole: digest_of(&self.prose), frame: digest_of(&self.typed_frame()), meaning: None }
    }

    /// Whether the whole document says what it did when these digests were taken.
    pub fn says_as(&self, earlier: &Digests) -> bool {
        match &earlier.meaning {
            _ if self.fault.is_some() => *earlier == Digests::default(),
            Some(earlier) => earlier.whole == meaning::digest(&self.rendering.text),
            None => earlier.whole == digest_of(&self.prose),
        }
    }

    /// Whether it does so, the wording of its requirements aside.
    pub fn has_frame_of(&self, earlier: &Digests) -> bool {
        match &earlier.meaning {
            _ if self.says_as(earlier) => true,
            _ if self.fault.is_some() => false,
            Some(earlier) => earlier.frame == self.meaning_of_frame(),
            None => earlier.frame == digest_of(&self.typed_frame()),
        }
    }

    /// A digest of what the document says before its first requirement, which tells it from other specs.
    pub fn opening(&self) -> Digest {
        let end = self.requirements.first().map_or(self.prose.len(), |first| first.range.start);
        meaning::digest(self.rendering.shown(0..end))
    }

    /// A story that needs no task is part of the frame, since no approval of a task need hold it.
    fn meaning_of_frame(&self) -> Digest {
        let listed: Vec<usize> = self.listed_requirements().map(|listed| listed.range.start).collect();
        let mut frame = String::new();
        let mut reached = 0;
        for requirement in &self.requirements {
            let is_tag = matches!(requirement.kind, IdKind::Tag | IdKind::LooseTag);
            if is_tag || listed.binary_search(&requirement.range.start).is_ok() {
                frame += self.rendering.shown(reached..requirement.range.start.max(reached));
                frame += &format!("\n{}\n", id_key(&requirement.id));
                reached = reached.max(requirement.range.end);
            }
        }
        meaning::digest(&(frame + self.rendering.shown(reached..self.prose.len())))
    }

    /// The prose with each requirement reduced to its id, just as Ambit 0.1 had it.
    fn typed_frame(&self) -> String {
        let line_ends: Vec<usize> = self.prose.match_indices('\n').map(|(offset, _)| offset).collect();
        let mut lines: Vec<&str> = self.prose.lines().collect();
        let mut ids = vec![];
        for requirement in &self.requirements {
            let Some(range) = &requirement.early_range else { continue };
            let first = requirement.lines.first as usize - 1;
            let last_byte = self.prose[..range.end].trim_end().len() - 1;
            lines[first..=line_ends.partition_point(|end| *end < last_byte)].fill("");
            ids.push((first, &requirement.id));
        }
        // One requirement may lie inside another, so the ids go in once all are blanked.
        for (line, id) in ids {
            lines[line] = id;
        }
        lines.join("\n")
    }
}

fn digest_of(text: &str) -> Digest {
    Digest::of_bytes(squeeze(text).as_bytes())
}
