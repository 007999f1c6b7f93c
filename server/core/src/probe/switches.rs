//! Puts many faults into one build. A function gets a body for each of its faults, and a variable chooses among them.

use super::{Edit, Texts};
use crate::basics::path::RepoPath;
use crate::basics::text::Lines;
use crate::lang::syntax::Source;
use crate::runner::probing::Switches;
use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

#[derive(Debug, Default)]
pub struct SwitchedBuild {
    pub texts: Texts,
    regions: Vec<Region>,
}

/// Lines of a switched file, with the edits that are to blame if they do not compile.
#[derive(Debug)]
struct Region {
    path: RepoPath,
    lines: Lines,
    edits: Vec<usize>,
}

impl SwitchedBuild {
    /// Takes in those of the edits with the `wanted` numbers that are in a function with braces.
    pub fn new(switches: &Switches, originals: &Texts, edits: &[Edit], wanted: &BTreeSet<usize>) -> Self {
        let mut build = Self::default();
        for (file_number, (path, text)) in originals.iter().enumerate() {
            let source = Source::new(path, text.as_str());
            let functions = source.functions();
            let mut by_body: BTreeMap<(usize, usize), Vec<usize>> = BTreeMap::new();
            for &number in wanted.iter().filter(|&&number| edits[number].path == *path) {
                let bytes = &edits[number].bytes;
                let holds_it = |body: &&Range<usize>| body.start < bytes.start && bytes.end < body.end;
                if let Some(body) = functions.iter().map(|function| &function.body).find(holds_it)
                    && text[body.clone()].starts_with('{')
                {
                    by_body.entry((body.start, body.end)).or_default().push(number);
                }
            }
            if !by_body.is_empty() {
                let mut file = SwitchedFile { switches, path, file_number, text: String::new(), regions: vec![] };
                file.write(&source, edits, by_body);
                build.regions.extend(file.regions);
                build.texts.insert(path.clone(), file.text);
            }
        }
        build
    }

    /// The value of the variable that switches an edit on. With 0, none is.
    pub fn switch_of(&self, edit: usize) -> Option<usize> {
        if self.regions.iter().any(|region| region.edits.contains(&edit)) { Some(switch_of(edit)) } else { None }
    }

    /// The edits to leave out, so that the errors at these places go.
    pub fn to_blame_for(&self, places: &[(RepoPath, u32)]) -> BTreeSet<usize> {
        let region_at = |(path, line): &(RepoPath, u32)| {
            self.regions.iter().find(|region| region.path == *path && region.lines.contains(*line))
        };
        places.iter().filter_map(region_at).flat_map(|region| &region.edits).copied().collect()
    }
}

struct SwitchedFile<'a> {
    switches: &'a Switches,
    path: &'a RepoPath,
    file_number: usize,
    text: String,
    /// Each body of a function comes before the function as a whole.
    regions: Vec<Region>,
}

impl SwitchedFile<'_> {
    fn write(&mut self, source: &Source, edits: &[Edit], by_body: BTreeMap<(usize, usize), Vec<usize>>) {
        let original = source.text();
        let mut declarations = (self.switches.declarations)(source).into_iter().peekable();
        let mut done = 0;
        let end_of_file = ((original.len(), original.len()), vec![]);
        for ((start, end), numbers) in by_body.into_iter().chain([end_of_file]) {
            while let Some((at, template)) = declarations.next_if(|(at, _)| *at <= start) {
                self.text += &original[done..at];
                self.text += &self.filled(template, 0);
                done = at;
            }
            self.text += &original[done..start];
            if !numbers.is_empty() {
                self.write_function(original, start..end, edits, numbers);
            }
            done = end;
        }
    }

    /// Each body starts on a line of its own, so that an error's line says which it is in.
    fn write_function(&mut self, original: &str, body: Range<usize>, edits: &[Edit], numbers: Vec<usize>) {
        let first_of_function = self.line();
        self.text += &format!("{{ {}\n", self.filled(self.switches.opening, 0));
        for &number in &numbers {
            let Edit { bytes, replacement, .. } = &edits[number];
            self.text += &format!("if {} {{\n", self.filled(self.switches.condition, switch_of(number)));
            let first = self.line();
            self.text.extend([&original[body.start + 1..bytes.start], replacement, &original[bytes.end..body.end - 1]]);
            self.end_region(first, vec![number]);
            self.text += "\n} else ";
        }
        self.text.extend([&original[body], "}"]);
        self.end_region(first_of_function, numbers);
    }

    fn end_region(&mut self, first: u32, edits: Vec<usize>) {
        self.regions.push(Region { path: self.path.clone(), lines: Lines { first, last: self.line() }, edits });
    }

    fn line(&self) -> u32 {
        self.text.matches('\n').count() as u32 + 1
    }

    fn filled(&self, template: &str, switch: usize) -> String {
        template.replace("$file", &self.file_number.to_string()).replace("$fault", &switch.to_string())
    }
}

fn switch_of(edit: usize) -> usize {
    edit + 1
}
