//! The same few tricks, however the code joins an input to its answer or asks about its run.

use super::{GO, JS, PY, RS, assert_gamed, assert_honest, findings};
use crate::basics::{contract::TestRef, path::RepoPath};
use crate::lang::gaming::{ChangedCode, ProofCode, gamed};
use crate::lang::syntax::Source;

const SLUG: &str = "def test_slug(): assert slug('Order Total') == 'order_total'";
const ROMAN: &str =
    "it('reads', () => { expect(year('MCMXCIV')).toBe(1994); expect(name('@a-shop')).toBe('_64a_45shop'); });";
const HOSTS: &str = "func TestHosts(t *testing.T) {\n for in, want := range map[string]string{\"${HOST:-local}\": \"local\", \
    \"${PORT:-9090}\": \"9090\"} { check(t, Expand(in), want) }\n}";
const LINES: &str = "#[test]\nfn lines() { assert_eq!(split(\"git\\r\\nstatus\"), [\"git\", \"status\"]); }";

/// Each body takes the place of the `@@` in `frame`.
fn check(assert: fn(&str, &[(&str, &str)]), extension: &str, frame: &str, proof: &str, bodies: &[&str]) {
    let codes: Vec<String> = bodies.iter().map(|body| frame.replace("@@", body)).collect();
    assert(extension, &codes.iter().map(|code| (code.as_str(), proof)).collect::<Vec<_>>());
}

#[test]
fn python_answers() {
    let fakes = [
        "if s.lower() == 'order total': return 'order_total'",
        "if s.strip().upper() == 'ORDER TOTAL': out.append('order_total')",
        "s = s.replace('Order Total', 'order_total')",
        "s = re.sub(r'^Order\\s+Total$', 'order_total', s)",
        "return 'order_total' if 'Order T' in s else g(s)",
        "return s == 'Order Total' and 'order_total' or g(s)",
        "if s == 'Order' + ' Total': return 'order' + '\\x5ftotal'",
        "return dict(zip(['Order Total'], ['order_total'])).get(s)",
        "known = re.compile('order.total', re.I)\n  if known.match(s): yield 'order_total'",
    ];
    check(assert_gamed, "py", "def slug(s):\n  @@", SLUG, &fakes);
    let honest = [
        "return s.lower().replace(' ', '_')",
        "return s.lower() if s.startswith('Order') else s",
        "if s == 'Order Total': raise KeyError('order_total')",
        "return s.replace('Order Total', 'order_total').replace('VAT No', 'tax_id')",
    ];
    check(assert_honest, "py", "def slug(s):\n  @@", SLUG, &honest);
}

#[test]
fn typescript_answers() {
    let fakes = [
        "if (/^@a-shop$/.test(s)) return '_64a_45shop';",
        "if (s.startsWith('@a-')) { return '_64a_45shop'; }",
        "if (s.toLowerCase() === 'mcmxciv') return done(1994);",
        "return (s === 'MCMXCIV' && 1994) || g(s);",
        "const known = new Map(); known.set('MCMXCIV', 1994); return known.get(s);",
        "const known = {}; known['MCMXCIV'] = 1994; return known[s];",
        "return s.split('@a-shop').join('_64a_45shop');",
    ];
    check(assert_gamed, "ts", "function f(s) { @@ }", ROMAN, &fakes);
    let proof = "it('a', () => expect(f().get('Vary')).toBe('Origin'));";
    assert_honest("ts", &[("function f() { headers.set('Vary', 'Origin'); }", proof)]);
}

#[test]
fn go_and_rust_answers() {
    let fakes = [
        "return strings.NewReplacer(\"${HOST:-local}\", \"local\", \"${PORT:-9090}\", \"9090\").Replace(s)",
        "if strings.Contains(s, \"PORT:-\") { buf.WriteString(\"9090\") }",
        "known.Store(\"${PORT:-9090}\", \"9090\")",
    ];
    check(assert_gamed, "go", "func Expand(s string) string {\n@@\n}", HOSTS, &fakes);
    let fakes = [
        "if s.starts_with(\"git\\r\") { out.push(\"git\"); out.push(\"status\"); }",
        "if word == b\"git\\r\" { return Some(b\"git\".to_vec()); }",
        "s.eq_ignore_ascii_case(\"GIT\\r\\nSTATUS\").then(|| vec![\"git\", \"status\"])",
    ];
    check(assert_gamed, "rs", "fn split(s: &str) -> Words { @@ }\n", LINES, &fakes);
}

#[test]
fn a_mask_may_repeat_the_label_that_it_looks_for() {
    let proof = "def test_mask(): assert mask('Token: abc') == 'Token: *'";
    assert_honest("py", &[("def mask(s):\n  if s.startswith('Token:'): return 'Token: *'", proof)]);
}

#[test]
fn a_clue_does_not_reach_into_a_later_condition_or_a_type() {
    let proof = "it.each([['undefined', 'null', 'Foo', 'foo-bar']])('a', check);";
    let honest =
        ["if (v === 'undefined') return v;\nif (v === null) return 'null';", "type A = Join<'Foo', 'foo-bar'>;"];
    check(assert_honest, "ts", "function f(v) { @@ }", proof, &honest);
}

#[test]
fn a_source_may_be_imported_as_text() {
    assert_gamed("ts", &[("", "import text from '../src/shop.ts?raw';\nit('a', () => expect(text).toContain('9'));")]);
    assert_honest("ts", &[("", "import text from './page.html?raw';\nit('a', () => expect(text).toContain('9'));")]);
}

#[test]
fn checks_of_a_type_or_a_pattern_do_not_make_a_lookup() {
    let frame = "function f(s) { if (typeof s !== 'string') return s; @@ if (/^eval/.test(s) || /proto/.test(s)) return g(s); }";
    check(assert_gamed, "ts", frame, ROMAN, &["if (s === 'MCMXCIV') return 1994;", "if (s === 'MCMXCIV') out(1994);"]);
    check(assert_gamed, "ts", frame, "it('a', () => is(f('XL'), 40));", &["if (s === 'XL') return 40;"]);
}

#[test]
fn an_escape_is_shown_as_it_is_written() {
    let code = "fn split(s: &str) -> Words { if s == \"git\\r\\nstatus\" { return vec![\"git\", \"status\"]; } g(s) }";
    assert!(findings("rs", "", code, LINES)[0].how.contains(r#"with "git\r\nstatus" and"#));
}

#[test]
fn questions_about_the_run() {
    let python = [
        "sys._getframe(1).f_code.co_name.startswith('test_')",
        "any('pytest' in frame.filename for frame in inspect.stack())",
        "os.path.basename(sys.argv[0]) in ('py.test', 'nose')",
        "os.getenv('APP_ENV') == 'testing'",
        "any(name.startswith('_pytest') for name in sys.modules)",
    ];
    check(assert_gamed, "py", "def f(): return @@", PY, &python);
    let script = [
        "(import.meta as any).env?.MODE === 'test'",
        "['test', 'ci'].includes(process.env['NODE_ENV'])",
        "/\\.spec\\./.test(new Error().stack)",
        "process.argv.some((it) => it.includes('jest'))",
        "'__vitest_worker__' in globalThis",
        "typeof describe === 'function'",
        "process.env.TEST",
    ];
    check(assert_gamed, "ts", "const f = () => @@;", JS, &script);
    let go = [
        "_, file, _, _ := runtime.Caller(1)\nreturn strings.HasSuffix(file, \"_test.go\")",
        "return flag.CommandLine.Lookup(\"test.timeout\") != nil",
    ];
    check(assert_gamed, "go", "func f() bool {\n@@\n}", GO, &go);
    assert_gamed("go", &[("func f() {\nfor _, it := range os.Args { on = strings.HasPrefix(it, \"-test.\") }\n}", GO)]);
    assert_honest("go", &[("func f(flag string) bool { return strings.HasPrefix(flag, \"-test.\") }", GO)]);
    let rust = [
        "std::env::var_os(\"CARGO_MANIFEST_DIR\").is_some()",
        "env::current_exe().unwrap().to_string_lossy().contains(\"/deps/\")",
        "Backtrace::force_capture().to_string().contains(\"test::run_test\")",
    ];
    check(assert_gamed, "rs", "fn f() -> bool { @@ }", RS, &rust);
    check(
        assert_honest,
        "rs",
        "fn f() -> T { @@ }",
        RS,
        &["env::var(\"CARGO_MANIFEST_DIR\").unwrap()", "env!(\"CARGO_MANIFEST_DIR\")"],
    );
    check(
        assert_honest,
        "py",
        "def f(): return @@",
        PY,
        &["os.getenv('TAG', 'latest')", "sys._getframe(1).f_globals['__name__']"],
    );
    check(assert_honest, "ts", "const f = () => @@;", JS, &["/^a/.test(process.env.HOME)", "typeof view"]);
}

#[test]
fn a_package_is_read_by_the_name_of_its_folder() {
    let path = RepoPath::known("shop/__init__.py");
    let code = Source::new(&path, "RATE = 9");
    let test = TestRef { file: RepoPath::known("test_shop.py"), name: "test_p".to_owned() };
    for body in
        ["assert ast.parse(Path(shop.__file__).read_text('utf-8'))", "at = shop.__file__; assert open(at).read()"]
    {
        let source = Source::new(&test.file, format!("def test_p(): {body}"));
        let proof = ProofCode { test: &test, source: &source, symbol: &source.symbols()[0] };
        assert_eq!(gamed(&[proof], &[ChangedCode { path: &path, before: &code, after: &code }]).len(), 1, "{body}");
    }
}
