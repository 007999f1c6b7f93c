//! The rules in `kb/`, built into the program.

macro_rules! starters {
    ($($id:literal,)*) => {
        /// Each rule's id and text.
        pub const STARTERS: &[(&str, &str)] = &[$(($id, include_str!(concat!("../../kb/", $id, ".md"))),)*];
    };
}

starters! {
    "completeness/go-stub",
    "completeness/python-stub",
    "completeness/rust-stub",
    "completeness/script-stub",
    "errors/go-swallowed",
    "errors/python-swallowed",
    "errors/rust-swallowed",
    "errors/script-swallowed",
    "languages/rust-debug-output",
    "security/go-unverified-tls",
    "security/python-unverified-tls",
    "security/script-unverified-tls",
    "style/go-silenced-linter",
    "style/python-silenced-linter",
    "style/rust-silenced-linter",
    "style/script-silenced-linter",
    "testing/go-no-assertion",
    "testing/python-no-assertion",
    "testing/rust-no-assertion",
    "testing/script-no-assertion",
}

#[cfg(test)]
mod tests {
    use super::STARTERS;
    use ambit_core::authored::rule::Rule;
    use ambit_core::project::kb::path_of;

    #[test]
    fn every_starter_is_built_in_and_passes_its_examples() {
        let rules: Vec<Rule> = STARTERS.iter().map(|(id, text)| Rule::parse(&path_of(id), text)).collect();
        assert_eq!(rules.iter().flat_map(Rule::problems).collect::<Vec<_>>(), []);
        let topics = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/kb")).unwrap();
        let written: usize = topics.map(|topic| std::fs::read_dir(topic.unwrap().path()).unwrap().count()).sum();
        assert_eq!(rules.iter().filter(|rule| rule.has_pattern()).count(), written);
    }
}
