use super::Document;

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
