//! What a release stored opens in every later one, and what a later one stored is left alone.

use crate::support::{Editor, PROJECT, Sandbox, each};
use ambit_core::stored::journal::Line;
use ambit_core::stored::record::StoredRecord;
use serde_json::{Value, json};

/// `fixtures/format-1`, with the commit that its journal names.
fn stored() -> Sandbox {
    let repo =
        Sandbox::bare().with("GIT_AUTHOR_DATE", "2027-01-01T00:00Z").with("GIT_COMMITTER_DATE", "2027-01-01T00:00Z");
    repo.sh("echo first > first.txt; git init -q; git add -A; git commit -qm first");
    repo.sh(&format!("from='{PROJECT}/fixtures/format-1'; cp -R \"$from/ambit\" .ambit; cp -R \"$from/journal\" .git/ambit; cp \"$from\"/work/* ."));
    repo
}

#[test]
fn format_1_opens_whole() {
    let repo = stored();
    for path in repo.records("") {
        let again = StoredRecord::parse(&repo.read(&path)).unwrap().to_text();
        assert_eq!(again.parse::<Value>().unwrap(), repo.read(&path).parse::<Value>().unwrap(), "{path}");
    }
    for line in repo.sh("cat .git/ambit/journal-*").lines() {
        assert_eq!(json!(serde_json::from_str::<Line>(line).unwrap()), line.parse::<Value>().unwrap());
    }
    let states = ["open", "paused", "plain", "gone", "f/a"].map(|task| repo.state(task));
    assert_eq!(
        (states.join(" "), repo.phase()),
        ("in-progress in-progress done dropped done".into(), "shipped".into())
    );
    assert_eq!((repo.evidence(), repo.codes()), (vec!["passed".into(); 2], vec!["scope-request".into()]));
    assert!(each(&repo.ambit("log --json").ok().json()["events"], "kind").contains(&"replayed"));
    repo.ambit("close").ok();
    repo.ambit("start paused").ok().says("Resumed");
}

#[test]
fn a_wording_of_format_1_outlasts_a_formatter_and_no_other_edit() {
    let repo = stored();
    let spec = ".ambit/features/f/spec.md";
    repo.replace(spec, "- **FR-001**: There is one a,", "* __FR-001__: There is *one*\n  a,");
    assert!(!repo.codes().contains(&"drift".into()));
    repo.replace(spec, "*one*", "*no*");
    assert!(repo.codes().contains(&"drift".into()));
}

#[test]
fn a_newer_format_asks_for_an_upgrade_and_is_left_untouched() {
    for upgrade in [
        r#"echo '{"format": 2, "kind": "novel"}' > .ambit/ledger/novel.json"#,
        r#"echo '{"format": 2, "events": ["novel"]}' >> "$(ls .git/ambit/journal-* | tail -n 1)""#,
        r#"sed -E 's/"(junit|pytest|node)"/"novel"/' .ambit/ledger/config.* > .ambit/ledger/novel.json"#,
        r#"line=$(grep -h '"runners"' .git/ambit/journal-* | head -n 1 | sed -E 's/"(junit|pytest|node)"/"novel"/')
           printf '%s\n' "$line" >> "$(ls .git/ambit/journal-* | tail -n 1)""#,
    ] {
        let (repo, digest) = (stored(), "find .ambit .git/ambit/journal-* -type f | sort | xargs cat | cksum");
        let before = repo.sh(&format!("{upgrade}; {digest}"));
        for command in
            ["status", "list", "verify", "close", "pause", "approve", "restore", "init", "new More", "revert --undo"]
        {
            repo.ambit(command).exits(2).says("Upgrade Ambit");
        }
        let shown = Editor::open(&repo).hear(|it| it["method"] == "window/showMessage");
        assert!(shown.to_string().contains("Upgrade Ambit"));
        assert_eq!(repo.sh(digest), before);
    }
}
