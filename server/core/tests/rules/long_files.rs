//! A long file is parsed only in part while it is typed in. Any edits must get the verdict that the whole would give.

#[path = "../../../../tests/seeded.rs"]
mod seeded;

use ambit_core::authored::config::Config;
use ambit_core::authored::rule::Rule;
use ambit_core::basics::change::{Change, Entry, Mode};
use ambit_core::basics::id::ObjectId;
use ambit_core::basics::path::RepoPath;
use ambit_core::basics::text::Lines;
use ambit_core::basics::unified::unified;
use ambit_core::lang::syntax::{Abridged, Source};
use ambit_core::survey::JudgedChange;
use ambit_core::survey::breach::Breach;
use ambit_core::survey::scope::{Scope, ScopeVerdict, Sides};
use fastrand::Rng;
use std::sync::Arc;

struct Sample {
    path: &'static str,
    head: &'static str,
    /// It is repeated, with a number in place of each `§`.
    part: &'static str,
    rule: &'static str,
    breach: &'static str,
}

const SAMPLES: &[Sample] = &[
    Sample {
        path: "src/long.rs",
        head: "use std::fmt;\n\n",
        part: "/// Step §.\n#[inline]\npub fn step§() -> u32 {\n    use std::io;\n    let a = §;\n    a\n}\n\nstruct Kind§;\n\n\
            impl Kind§ {\n    fn first(&self) {\n        work();\n    }\n\n    fn second§(&self) {\n        todo!();\n    }\n\n    \
            fn third(&self) {}\n}\n\n#[test]\nfn checks§() {\n    assert_eq!(step§(), §);\n}\n\n",
        rule: include_str!("../../../../kb/completeness/rust-stub.md"),
        breach: "todo!();",
    },
    Sample {
        path: "src/long.py",
        head: "import os\n\n",
        part: "LIMIT§ = §\n\n\n# Step §.\ndef step§():\n    import sys\n    return §\n\n\nclass Kind§:\n    def first(self):\n        \
            work()\n\n    @property\n    def second§(self):\n        return 2  # noqa\n\n    def third(self):\n        pass\n\n\n",
        rule: include_str!("../../../../kb/style/python-silenced-linter.md"),
        breach: "work()  # noqa",
    },
    Sample {
        path: "src/long.ts",
        head: "import fs from 'fs'\n\n",
        part: "/** Step §. */\nexport function step§() {\n  const a = §\n  return a\n}\n\nconst limit§ = §\n\nclass Kind§ {\n  \
            first() {\n    work()\n  }\n\n  second§() {\n    // eslint-disable-next-line\n    work()\n  }\n\n  third() {}\n}\n\n",
        rule: include_str!("../../../../kb/style/script-silenced-linter.md"),
        breach: "// eslint-disable-next-line",
    },
    Sample {
        path: "src/long.go",
        head: "package long\n\nimport \"fmt\"\n\n",
        part: "// Step §.\nfunc step§() int {\n\ta := §\n\treturn a\n}\n\nconst (\n\tlow§ = 1\n\thigh§ = 2\n)\n\ntype Kind§ struct{}\n\n\
            func (Kind§) first() {\n\twork() //nolint\n}\n\nfunc (Kind§) second§() {\n\twork()\n}\n\n",
        rule: include_str!("../../../../kb/style/go-silenced-linter.md"),
        breach: "work() //nolint",
    },
];

#[test]
fn any_edits_to_a_long_file_are_judged_as_in_the_whole() {
    let (mut random, rounds) = seeded::seeded(40, 600);
    for sample in SAMPLES {
        let parts = (0..25).map(|n| sample.part.replace('§', &n.to_string()));
        let text = sample.head.to_owned() + &parts.collect::<String>();
        compare(sample, &Source::new(&RepoPath::known(sample.path), text), &mut random, rounds);
    }
}

fn compare(sample: &Sample, before: &Source, random: &mut Rng, rounds: usize) {
    let path = RepoPath::known(sample.path);
    let rules = [Arc::new(Rule::parse(&RepoPath::known(".ambit/kb/style/rule.md"), sample.rule))];
    let entry = |byte| Some(Entry { mode: Mode::File, id: ObjectId::from_raw(&[byte; 20]) });
    let (mut strays, mut breaches, mut shortened) = (0, 0, 0);
    for _ in 0..rounds {
        let symbol = random.choice(before.symbols()).unwrap();
        let names = random.choice([vec![], vec![symbol.name()], vec![symbol.path.last().unwrap().clone()]]).unwrap();
        let entries =
            names.iter().map(|name| format!("{path}#{name}")).chain(names.is_empty().then(|| path.to_string()));
        let scope = Scope::new(&entries.collect(), &Config::default());
        let judge = |before: &Source, after: &Source| {
            let sides = Sides { before, after, is_being_typed: true };
            JudgedChange::of(&scope, &rules, &path, Change { before: entry(1), after: entry(2) }, Some(&sides))
        };
        let mut lines: Vec<String> = before.text().lines().map(str::to_owned).collect();
        let mut earlier = None;
        for _ in 0..3 {
            let near_symbol = random.usize(symbol.lines.first as usize - 1..=symbol.lines.last as usize);
            let at = if random.bool() { near_symbol } else { random.usize(..lines.len()) };
            edit(&mut lines, at, sample.breach, random);
            let after = Source::new(&path, lines.join("\n") + "\n");
            let Some(abridged) = Abridged::of(before, &after, &names, earlier.take()) else { continue };
            if after.is_parsed_whole() {
                let whole = comparable(judge(before, &after));
                let part = comparable(judge(&abridged.before, &abridged.after));
                assert_eq!(
                    part,
                    whole,
                    "{path}, with {names:?} open:\n{}",
                    unified(&path, before.text(), after.text())
                );
                strays += usize::from(whole.0.is_some());
                breaches += whole.1.len();
                shortened += usize::from(abridged.after.symbols().len() < after.symbols().len() / 2);
            }
            earlier = Some(abridged);
        }
    }
    assert!(strays > 0 && breaches > 0 && shortened > rounds / 4, "{path}: {strays}, {breaches}, {shortened}");
}

/// Where a diff lines an edit up with a like symbol that is left out, the stray's message names only that one's block.
fn comparable(judged: JudgedChange) -> (Option<Vec<Lines>>, Vec<String>, String) {
    let strays = match judged.verdict {
        ScopeVerdict::Inside => None,
        ScopeVerdict::Outside(spots) => Some(spots.iter().map(|spot| spot.lines).collect()),
    };
    let describe = |breach: &Breach| format!("{:?}", (&breach.hit, breach.waiver(&RepoPath::default())));
    let rest = format!("{:?}", (judged.removed_breaches, judged.effect.code_line));
    (strays, judged.breaches.iter().map(describe).collect(), rest)
}

fn edit(lines: &mut Vec<String>, at: usize, breach: &str, random: &mut Rng) {
    let at = at.min(lines.len() - 1);
    let indent = lines[at][..lines[at].len() - lines[at].trim_start().len()].to_owned();
    let run = at..lines.len().min(at + random.usize(1..9));
    match random.usize(..6) {
        0 | 1 => lines.insert(at, indent + breach),
        2 => lines[at] = lines[at].replacen(['e', 'i'], "x", 1),
        3 => drop(lines.drain(run)),
        4 => drop(lines.splice(at..at, lines[run].to_vec())),
        _ => lines[at] = lines[at].trim_start().to_owned(),
    }
}
