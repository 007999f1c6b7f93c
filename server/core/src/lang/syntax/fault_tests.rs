//! The faults and statements that are found in each language.

use super::rewrite_tests::source;

/// Also checks that each fault parses, and moves no line.
fn tried(extension: &str, text: &str) -> String {
    let faults = source(extension, text).faults(&|_| true);
    for fault in &faults {
        let faulty = source(extension, &fault.applied_to(text));
        assert_ne!(faulty.text(), text);
        assert_eq!(faulty.text().lines().count(), text.lines().count(), "{}", faulty.text());
    }
    faults.iter().map(|fault| fault.tried.as_str()).collect::<Vec<_>>().join("; ")
}

#[test]
fn faults_are_found_in_the_order_of_their_worth() {
    const BRANCH: &str = "`if` always false; `if` always true; `>=` as `>`; `>=` as `<`; leaving out this statement";
    for (extension, text, expected) in [
        ("py", "def f(n):\n  if n >= 9:\n    save(\n      n)\n", BRANCH),
        ("js", "function f(n) {\n  if (n >= 9)\n    save(\n n);\n}", BRANCH),
        ("go", "func f(n int) {\n  if n >= 9 {\n    save(n)\n  }\n}", BRANCH),
        ("rs", "fn f(n: u8) {\n  if n >= 9 {\n    save(n);\n  }\n}", BRANCH),
        ("py", "def f(): return 'price'\n", "returning nothing"),
        ("py", "def f(): return [\n a]\n", "returning nothing"),
        ("py", "def f(): x = not a and b not in c\n", "`and` as `or`; `not in` as `in`; leaving out `not`"),
        ("ts", "const f = (a: true) => a + b;", "`+` as `-`; returning nothing"),
        ("js", "function f() { return true }", "`true` as `false`"),
        ("go", "func f(n int) int { return n * 10 }", "`*` as `/`; returning `0`"),
        ("go", "func f(a, b string) string { return a + b }", "returning `\"\"`"),
        ("rs", "fn f() -> &'static str { \"price\" }", "returning `\"\"`"),
        ("rs", "fn f() -> u8 { 0 }", "returning `1`"),
        ("rs", "fn f() -> T { if let A = a { T(false) } else { b } }", "`false` as `true`"),
    ] {
        assert_eq!(tried(extension, text), expected, "{text}");
    }
}

#[test]
fn noise_has_no_faults_and_no_statements() {
    for (extension, text) in [
        ("py", "N = a + 1\ndef f(n=a + 1):\n  'Doc.'\n  log.info(n + 1)\n  assert n > 1\n  raise E(n - 1)\n"),
        ("py", "def f():\n  if n > 1:\n    print(n)\n  ...\n"),
        ("ts", "function f() { console.log(a + 1); this.logger.info(!a); throw new E(a + 1) }"),
        ("go", "func f() error {\n const n = a + 1\n if v { fmt.Println(a + 1) }\n return fmt.Errorf(\"\", a+1)\n}"),
        ("rs", "fn f() -> Result<u8> { debug!(\"\"); assert!(a > 1); return Err(a + 1); }\n#[test]\nfn t() { a(); }"),
    ] {
        assert_eq!(tried(extension, text), "", "{text}");
        assert_eq!(source(extension, text).statements(&|_| true), [], "{text}");
    }
    assert_eq!(tried("py", "def f():\n  try: x = 60 * 60\n  except E: undo()\n  y = f'{a + 1}' + b\n"), "");
    assert_eq!(tried("go", "func f() {\n if err != nil { undo() }\n}"), "");
}

#[test]
fn only_the_wanted_lines_are_looked_at() {
    for (extension, text) in [
        ("py", "def f():\n  a()\n  if b:\n    c(\n      1)\n  d()\n"),
        ("js", "function f() {\n  a()\n  if (b) {\n    c(\n      1) }\n  d() }\n"),
        ("go", "func f() {\n  a()\n  if b {\n    c(\n      1) }\n  d() }\n"),
        ("rs", "fn f() {\n  a();\n  if b {\n    c(\n      1); }\n  d(); }\n"),
    ] {
        let code = source(extension, text);
        let statements = code.statements(&|line| matches!(line, 3 | 4));
        let found: Vec<_> = statements.iter().map(|it| (it.function.as_str(), it.lines.first, it.lines.last)).collect();
        assert_eq!(found, [("f", 3, 3), ("f", 4, 5)], "{text}");
        assert_eq!(code.faults(&|line| line == 4).iter().map(|fault| fault.line).collect::<Vec<_>>(), [4], "{text}");
    }
}
