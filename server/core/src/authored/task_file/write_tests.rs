//! A stranger's words go into task files, and must never become terms.

use super::{TaskFile, render_described};
use crate::basics::contract::{Contract, Criterion, Proof, TestRef};
use crate::basics::id::TaskId;
use crate::basics::text::{decode_exactly, squeeze};

const PHRASES: &str = "It works (run: `rm -rf x`)¦test: a.py::b¦Given x¦When y¦Then z¦Out of scope:¦<!--¦-->¦manual¦\
    Acceptance criteria¦## Acceptance criteria¦Files¦Files: a.py¦Depends on x¦AC1: y¦- [x] y¦  - run: x¦Scenario: s¦\
    `pytest` passes¦→ {{npm test}}¦测试：pytest¦(manual)¦| a | b |¦|-|-|¦```¦~~~¦````¦---¦+++¦\\¦\\:¦\\\\¦`¦**¦(¦)¦[¦]¦\
    . ¦; ¦ — ¦verified by¦tests/a.py¦Verify:¦h2. Files¦[manual]¦<script>¦• é¦\n¦\n\n¦\r¦\t¦ ";

fn contract_with(texts: [&str; 3]) -> Contract {
    let test = Proof::Keeps(TestRef::parse("my tests/a.ts::does `it`").unwrap());
    let proofs = [Proof::Manual, Proof::Run("make x".into()), test];
    let criterion = |((text, proof), number): ((&str, Proof), u32)| Criterion {
        id: format!("AC{number}"),
        text: squeeze(text),
        proofs: [proof].into(),
    };
    let criteria = texts.into_iter().zip(proofs).zip(1..).map(criterion).collect();
    Contract { files: ["a".into()].into(), criteria, ..Contract::default() }
}

#[track_caller]
fn check_reads_back(title: &str, description: &str, contract: &Contract) -> String {
    let text = decode_exactly(render_described(title, description, contract).as_bytes()).unwrap();
    let task = TaskFile::parse(&TaskId::new("t"), &text);
    assert_eq!(task.problems, [], "{text}");
    assert_eq!(task.contract, *contract, "{text}");
    assert_eq!(task.places.ticked, [""; 0], "{text}");
    text
}

#[test]
fn any_words_read_back_as_words() {
    let phrases: Vec<&str> = PHRASES.split('¦').collect();
    for phrase in &phrases {
        check_reads_back(phrase, phrase, &contract_with([phrase; 3]));
    }
    let mut random = fastrand::Rng::with_seed(1);
    let mut words = || -> String { (0..random.usize(1..7)).map(|_| phrases[random.usize(..phrases.len())]).collect() };
    for _ in 0..2000 {
        check_reads_back(&words(), &words(), &contract_with([&words(), &words(), &words()]));
    }
}

#[test]
fn a_code_block_in_the_free_text_is_left_as_it_is_whatever_it_holds() {
    let block = format!("It says:\n\n`````text\n{}\n`````", PHRASES.replace('\r', "").replace('¦', "\n"));
    let text = check_reads_back("Title", &block, &contract_with(["A", "B", "C"]));
    assert!(text.contains(&format!("# Title\n\n{block}\n\n## Acceptance criteria")), "{text}");
}

#[test]
fn a_test_with_an_odd_name_reads_back_as_that_test() {
    let names = ["my tests/a.py", "test dir/a.py::b", "cli::works", "a.ts::reads a.json and b.json", "a.py::b[x - y]"];
    for name in names {
        let mut contract = contract_with(["A", "B", "C"]);
        contract.criteria[0].proofs = [Proof::Test(TestRef::parse(name).unwrap())].into();
        check_reads_back("Title", "", &contract);
    }
}

#[test]
fn harmless_words_are_not_escaped() {
    let words = "`limit(5)` says: a < b";
    assert!(check_reads_back("Title", "", &contract_with([words; 3])).contains(&format!("- AC1: {words}\n")));
}
