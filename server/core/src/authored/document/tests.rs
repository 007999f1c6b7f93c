use super::{Digests, Document};
use crate::basics::id::Digest;

/// Each id of the document, with its text.
fn stated(text: &str) -> Vec<String> {
    Document::parse(text).requirements.iter().map(|it| format!("{} = {}", it.id, it.text)).collect()
}

fn listed(text: &str) -> Vec<String> {
    Document::parse(text).listed_requirements().map(|it| it.id.clone()).collect()
}

#[test]
fn kiro_numbers_each_requirement_and_its_criteria() {
    for heading in ["Requirement 2", "Requirement 2: Limits", "要件2：制限", "需求 2", "2. Limits"] {
        for list in ["1. A\n2. B\n   1. C", "1. A\n1. B\n   1. C", "- A\n- B\n  1. C", "2.1 A\n2.2 B\n1. C"] {
            let text =
                format!("# Spec\n### {heading}\nA story:\n1. no\n#### Acceptance Criteria\n{list}\n### Other\n1. No\n");
            let stated = stated(&text);
            assert!(stated[0].starts_with("2 = ") && stated[0].ends_with('C'), "{text}");
            assert_eq!(stated[1..], ["2.1 = A", "2.2 = B 1. C"], "{text}");
        }
    }
}

#[test]
fn a_number_may_have_a_letter_before_it() {
    for heading in ["需求 A01：限制", "A01: Limits"] {
        assert_eq!(stated(&format!("### {heading}\n#### 驗收條件\n1. B\n"))[1..], ["A01.1 = B"]);
    }
}

#[test]
fn a_criterion_keeps_the_number_that_it_was_typed_with() {
    assert_eq!(stated("## Requirement 1\n1. A\n3. B\n\n**More**\n\n4. C\n")[1..], ["1.1 = A", "1.3 = B", "1.4 = C"]);
}

#[test]
fn a_bugfix_numbers_its_criteria_in_full() {
    let text = "# Bugfix\n### Current\n1.1 WHEN it takes\n1.5 seconds\n\n### Expected\n2.1 WHEN a 2.2 WHEN b\n\n**2.3** IF c\n";
    assert_eq!(stated(text), ["1.1 = WHEN it takes 1.5 seconds", "2.1 = WHEN a", "2.2 = WHEN b", "2.3 = IF c"]);
    assert!(stated("# Notes\n1.5 seconds is slow.\n").is_empty());
}

#[test]
fn openspec_names_its_requirements_and_says_what_a_change_does_to_them() {
    let document = Document::parse(
        "## ADDED Requirements\n### Requirement: Größe in `C#`\nIt SHALL fit.\n#### Scenario: Full\n- **WHEN** full\n\
         ## REMOVED Requirements\n- `### Requirement: Quota`\n### Requirement: Ban\n**Reason**: unused\n\
         ## RENAMED Requirements\n- FROM: `### Requirement: Cap`\n- TO: `### Requirement: Rate limit`\n",
    );
    let found: Vec<_> = document.requirements.iter().map(|it| (it.id.as_str(), it.is_removed())).collect();
    assert_eq!(found, [("Größe in `C#`", false), ("Quota", true), ("Ban", true), ("Rate limit", false)]);
    assert_eq!(document.requirement("grÖße  in c#").unwrap().text, "It SHALL fit. #### Scenario: Full - **WHEN** full");
}

#[test]
fn stories_and_ids_in_lower_case_can_be_named_and_need_no_task_beside_requirements() {
    let others = "# Spec\n### User Story 1 - Wait (Priority: P1)\n1. **Given** five\n### Notes\n- nfr-sec-1: Hide it\n";
    assert_eq!(stated(others), ["US1 = Wait (Priority: P1) 1. **Given** five", "nfr-sec-1 = Hide it"]);
    assert!(Document::parse(others).requirement("NFR-SEC-1").is_some());
    let text = format!("{others}### Requirement 1\n1. A\n## Rest\n**FR-001**: Limit it\n**FR-002**: Log it\n");
    assert_eq!(listed(&text), ["FR-001"]);
    assert_eq!(listed("# Spec\n### Requirement 1\n1. A\n2. B\n"), ["1.1", "1.2"]);
}

#[test]
fn a_bold_paragraph_runs_to_the_next_requirement() {
    for (text, first) in [
        ("**FR-001**: Limit\n**FR-002**: Log", "Limit"),
        ("**FR-001**: Limit **FR-002**: Log", "Limit"),
        ("**FR-001**: Limit\n- five\n**FR-002**: Log", "Limit - five"),
        ("**FR-001**: Limit\n\n- five\n- **FR-002**: Log", "Limit - five"),
        ("**FR-001**: Limit\n\nAn aside.\n\n**FR-002**: Log", "Limit"),
        ("**FR-001**\n\nLimit\n\n**FR-002**: Log", "Limit"),
        ("- **FR-001**: Limit\n**FR-002**: Log", "Limit"),
        ("**FR-001**: As\n**FR-002** says\n\n**FR-002**: Log", "As **FR-002** says"),
        ("- **FR-001**: -5 at least\n- **FR-002**: Log", "-5 at least"),
    ] {
        assert_eq!(stated(text), [format!("FR-001 = {first}"), "FR-002 = Log".into()], "{text}");
    }
}

/// Whether FR-001 says the same in both, first by its meaning and then by what Ambit 0.1 recorded of `old`.
fn is_same(old: &str, new: &str) -> (bool, bool) {
    let [old, new] = [old, new].map(|text| Document::parse(&format!("# Spec\n\n{text}\n")));
    let [before, after] = [&old, &new].map(|document| document.requirement("FR-001").unwrap());
    (before.meaning == after.meaning, new.says_as_early_text(after, &old.early_text(before).unwrap()))
}

fn under_heading(body: &str) -> String {
    format!("### FR-001 Limit\n\n{body}")
}

#[test]
fn how_it_is_typed_is_no_change() {
    for (old, new) in [
        ("It is *never* **late**", "It is _never_ __late__"),
        ("It is *never* late", "It is never late"),
        ("* a\n* b\n    + c", "- a\n\n- b\n  - c"),
        ("1) a\n2) b", "1. a\n1. b"),
        ("- [ ] a\n- [ ] b", "- [x] a\n- \\[ \\] b"),
        ("a  \nb c", "a\\\nb\nc"),
        ("✅ a  \n✅ b", "✅ a\\\n✅ b"),
        ("```vue\n<a :b=\"c => d\">\n```", "```vue\n<a :b=\"(c) => d\" />\n```"),
        ("毎分五回まで", "毎分\n五回まで"),
        ("a_b * 2 < 3 & [c]", "a\\_b \\* 2 &lt; 3 &amp; \\[c\\]"),
        ("a * b * c, ~d~", "a _ b _ c, ~~d~~"),
        ("|a|b|\n|-|:-:|\n|1|2|", "| a   |  b  |\n| --- | :-: |\n| 1   |  2  |"),
        ("#### Notes: ####\na\n\n***", "#### Notes\n\na\n\n______"),
        ("[a](b/ü) and https://c.example", "[a][1] and <https://c.example>\n\n[1]: b/%C3%BC"),
        ("[a][b] *c*\n\n## Links\n\n[b]: d", "[a][b] _c_\n\n## Links\n\n[b]: d"),
        ("~~~\na\n~~~", "```\na\n```"),
        ("> a\nb", "> a\n> b"),
        ("```sh\n$ run\n$ stop\n```\n- a", "```sh\nrun\nstop\n```\n\n* a"),
        ("```json\n{\"a\":[1,\n2,]}\n```", "```json\n{ \"a\": [1, 2] }\n```"),
        ("```js\nf(x=>x&&y||.50,{'a':'b'})\n```", "```js\nf((x) => (x && y) || 0.5, {\n  a: \"b\",\n});\n```"),
        ("```ts\ntype A = 'a'|'b'\n```", "```ts\ntype A =\n  | \"a\"\n  | \"b\";\n```"),
        ("```css\na{color:#FFF;top:1.0PX}\n```", "```css\na {\n  color: #fff;\n  top: 1px;\n}\n```"),
    ] {
        assert_eq!(is_same(&under_heading(old), &under_heading(new)), (true, true), "{old}");
    }
    for (old, new) in [
        ("## FR-001: Limit *it*", "FR-001: Limit _it_\n---"),
        ("- **FR-001: Limit** *it*", "* __FR-001: Limit__ _it_"),
        ("|Id|Text|\n|-|-|\n|FR-001|*a*|", "| Id | Text |\n| -- | -- |\n| FR-001 | _a_ |"),
        ("**FR-001**: Limit\n**FR-002**: Log", "**FR-001**: Limit\n**FR-002**: Log twice"),
        ("**FR-001**: -5 *a*\n- b", "**FR-001**: -5 _a_\n\n- b"),
    ] {
        assert_eq!(is_same(old, new), (true, true), "{old}");
    }
}

#[test]
fn each_word_number_and_sign_is_a_change() {
    for (old, new) in [
        ("now here", "nowhere"),
        ("It is 5. Then", "It is 6. Then"),
        ("- a\n- 5 b", "- a\n- -5 b"),
        ("a - b", "a + b"),
        ("a - b", "a b"),
        ("a * b", "a b"),
        ("a < 5", "a > 5"),
        ("- > 5", "- < 5"),
        ("1,000", "1.000"),
        ("a", "~~a~~"),
        ("- `[x]` is done", "- `[ ]` is done"),
        ("`*.py`", "`.py`"),
        ("[a](b)", "[a](c)"),
        ("```js\n(a + b) * c\n```", "```js\na + b * c\n```"),
        ("```js\nsplit(',')\n```", "```js\nsplit(';')\n```"),
        ("```json\n{\"a\": -1}\n```", "```json\n{\"a\": 1}\n```"),
    ] {
        assert_eq!(is_same(&under_heading(old), &under_heading(new)), (false, false), "{old}");
    }
}

#[test]
fn what_the_first_release_did_not_record_is_now_a_change_too() {
    for (old, new) in [
        ("- **FR-001**: -5 is the floor", "- **FR-001**: 5 is the floor"),
        ("- **FR-001** .5 seconds", "- **FR-001** 5 seconds"),
        ("**FR-001**: The limits:\n\n- five", "**FR-001**: The limits:\n\n- nine"),
        ("### FR-001\n|a|b|\n|-|-|\n|1||", "### FR-001\n|a|b|\n|-|-|\n||1|"),
        ("- FR-001: [a][b]\n\n[b]: c", "- FR-001: [a][b]\n\n[b]: d"),
    ] {
        assert!(!is_same(old, new).0, "{old}");
    }
}

#[test]
fn the_digests_of_a_plan_hold_what_it_says() {
    let text = "# Spec\n\nIt is *new*.\n\n**FR-001**: Limit\n**FR-002**: Log\n\n- five\n\n### User Story 1\n\nWait.\n";
    let approved = Document::parse(text).digests();
    let compared = |old: &str, new: &str| {
        let document = Document::parse(&text.replace(old, new));
        (document.says_as(&approved), document.has_frame_of(&approved))
    };
    assert_eq!(compared("*new*", "_new_"), (true, true));
    assert_eq!(compared("Limit", "Cap"), (false, true));
    assert_eq!(compared("five", "nine"), (false, true));
    assert_eq!(compared("new", "old"), (false, false));
    assert_eq!(compared("Wait", "Go"), (false, false));
}

#[test]
fn the_digests_that_the_first_release_recorded_still_match() {
    let text = "# Spec\n\n**FR-001**: Limit\n**FR-002**: Log\n\n- five\n- fr-003: Hide\n";
    let approved = Digests {
        whole: Digest::of_bytes(b"# Spec **FR-001**: Limit **FR-002**: Log - five - fr-003: Hide"),
        frame: Digest::of_bytes(b"# Spec FR-001 - five - fr-003: Hide"),
        meaning: None,
    };
    assert!(Document::parse(text).says_as(&approved));
    let reworded = Document::parse(&text.replace("Limit", "Cap"));
    assert!(!reworded.says_as(&approved) && reworded.has_frame_of(&approved));
    assert!(!Document::parse(&text.replace("Spec", "Plan")).has_frame_of(&approved));
}
