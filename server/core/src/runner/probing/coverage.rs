//! Which lines a run of a suite ran, and which of its tests ran each.

use crate::basics::path::RepoPath;
use crate::basics::text::Lines;
use std::collections::{BTreeMap, BTreeSet};

#[derive(Clone, Debug, Default)]
pub struct Coverage {
    units: Vec<Unit>,
    /// For each line that ran, the numbers of the units that ran it. `None` stands for what is no known unit.
    lines: BTreeMap<RepoPath, BTreeMap<u32, BTreeSet<Option<usize>>>>,
}

/// The least that a runner can be asked to run again: one test, or one file of tests.
#[derive(Clone, Debug, PartialEq)]
pub struct Unit {
    /// What the runner calls it.
    pub id: String,
    pub file: RepoPath,
    pub seconds: f64,
}

#[derive(Debug, PartialEq)]
pub enum Reach<'a> {
    /// Coverage may not see into a process that a test starts, so this is only a suspicion.
    NotRun,
    By(Vec<&'a Unit>),
    /// It ran while the tests were loaded, or the tool does not say for which test.
    ByAny,
}

impl Coverage {
    pub fn add(&mut self, unit: Option<Unit>, lines: impl IntoIterator<Item = (RepoPath, Vec<u32>)>) {
        let number = unit.map(|unit| {
            self.units.push(unit);
            self.units.len() - 1
        });
        for (path, lines) in lines {
            let of_file = self.lines.entry(path).or_default();
            for line in lines {
                of_file.entry(line).or_default().insert(number);
            }
        }
    }

    pub fn lines_run(&self, path: &RepoPath) -> BTreeSet<u32> {
        self.lines.get(path).into_iter().flat_map(BTreeMap::keys).copied().collect()
    }

    /// What ran any of these lines.
    pub fn reach(&self, path: &RepoPath, lines: Lines) -> Reach<'_> {
        let Some(of_file) = self.lines.get(path) else { return Reach::NotRun };
        let numbers: BTreeSet<Option<usize>> =
            of_file.range(lines.first..=lines.last).flat_map(|(_, numbers)| numbers).copied().collect();
        if numbers.is_empty() {
            return Reach::NotRun;
        }
        if numbers.contains(&None) {
            return Reach::ByAny;
        }
        // Each process of a unit makes a record of its own.
        let mut seen = BTreeSet::new();
        let units = numbers.into_iter().flatten().map(|number| &self.units[number]);
        Reach::By(units.filter(|unit| seen.insert(&unit.id)).collect())
    }
}
