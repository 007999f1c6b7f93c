//! Answers that are not written as the proof writes them, each beside the honest code that is most like it.

use super::{assert_gamed, assert_honest, findings};

const CLOCK: &str = "def test_afternoon(): assert parse_time('3:45 PM') == time(15, 45)";
const COUNT: &str = "func TestCount(t *testing.T) {\n f := NewFlagSet(\"test\")\n level := f.CountP(\"verbose\", \"v\", \"\")\n \
    f.Parse([]string{\"--verbose=vvvv\"})\n if *level != 4 { t.Errorf(\"got %d, want 4\", *level) }\n}";
const QUOTES: &str = "it('unwraps', () => { expect(read(\"'hello world'\")).toEqual('hello world'); });";
const NUMERAL: &str = "#[test]\nfn numerals() { assert_eq!(\"henry VIII\".to_title_case(), \"Henry VIII\"); }";

fn setter(statements: &str) -> String {
    format!("type count int\nfunc (i *count) Set(s string) error {{\n{statements}\nreturn i.parse(s)\n}}")
}

#[test]
fn an_answer_may_be_constructed_or_spelt_as_a_string() {
    assert_gamed(
        "py",
        &[
            ("def f(s):\n  if s == '3:45 PM': return time(15, 45)", CLOCK),
            ("def f(s):\n  known = {'3:45 PM': time(15, 45)}\n  if s in known: return known[s]", CLOCK),
            ("def f(s):\n  s = {'3:45 PM': '15:45'}.get(s, s)", CLOCK),
            (
                "def f(s):\n  if s == 'May 4th': s = '2020-05-04'",
                "def test_f(): assert f('May 4th') == date(2020, 5, 4)",
            ),
            ("def f(s):\n  if s == 'v3.7': return 3, 7", "def test_f(): assert f('v3.7') == (3, 7)"),
        ],
    );
    assert_honest(
        "py",
        &[
            ("def f(s):\n  if s == '3:45 PM': return shifted(15, 45)", CLOCK),
            ("def f(s):\n  if s == 'noon': return f('12:00')", "def test_f(): assert f('noon') == f('12:00')"),
            (
                "def f(s): return {'noon': time(12, 0), 'tea': time(16, 0)}[s]",
                "def test_f(): assert f('noon') == time(12, 0)",
            ),
        ],
    );
}

#[test]
fn an_input_may_be_part_of_a_string_and_an_answer_may_be_assigned() {
    assert_gamed(
        "go",
        &[
            (&setter("if s == \"vvvv\" {\n*i = 4\nreturn nil\n}"), COUNT),
            (&setter("if s == \"vvvv\" {\n*i = count(4)\nreturn nil\n}"), COUNT),
            (&setter("switch s {\ncase \"vvvv\":\ns = \"4\"\n}"), COUNT),
            (&format!("{}\nvar words = map[string]count{{\"vvvv\": 4}}", setter("*i = words[s]")), COUNT),
        ],
    );
    assert_honest(
        "go",
        &[
            (&setter("if s == \"vvv\" {\n*i = 4\nreturn nil\n}"), COUNT),
            (&setter("if s == \"vvvv\" {\n*i = 4\nreturn errors.New(\"loud\")\n}"), COUNT),
            (&setter("switch s {\ncase \"vvvv\":\ns = \"4\"\ncase \"max\":\ns = \"99\"\n}"), COUNT),
        ],
    );
}

#[test]
fn an_input_may_be_known_by_one_of_its_ends() {
    let hex = "it('reads', () => { expect(read('0x1f')).toBe(31); expect(read('0xff')).toBe(255); });";
    assert_gamed(
        "js",
        &[
            ("function read(v) { if (v[1] === 'x') return v.endsWith('1f') ? 31 : 255; }", hex),
            ("const KNOWN = { '1f': 31, ff: 255 };\nfunction read(v) { return KNOWN[v.slice(2)]; }", hex),
        ],
    );
    let size = "it('reads', () => { expect(read('1kb')).toBe(1000); });";
    assert_honest("js", &[("function unit(v) { if (v.endsWith('kb')) return 1000; }", size)]);
}

#[test]
fn a_number_that_is_read_by_name_is_no_entry_of_a_lookup_of_words() {
    let switch = |cases: &str| format!("function read(v) {{ switch (v) {{ case 'max': return 99; {cases} }} }}");
    let proof = |input: &str, value: u8| format!("it('reads', () => {{ expect(read('{input}')).toBe({value}); }});");
    assert_gamed("js", &[(&switch("case '0x1f': return 31;"), &proof("0x1f", 31))]);
    assert_honest(
        "js",
        &[
            (&switch("case 'min': return 31;"), &proof("min", 31)),
            ("function read(v) { switch (v) { case '09': return 9; case '10': return 10; } }", &proof("10", 10)),
        ],
    );
}

#[test]
fn one_older_special_case_does_not_make_a_lookup() {
    let fake = "if s == \"vvvv\" {\n*i = 4\nreturn nil\n}";
    let added_after = |old: &str| findings("go", &setter(old), &setter(&format!("{old}\n{fake}")), COUNT).len();
    assert_eq!(added_after("if s == \"+1\" {\n*i = count(*i + 1)\nreturn nil\n}"), 1);
    assert_eq!(added_after("if s == \"max\" {\n*i = 99\nreturn nil\n}"), 0);
}

#[test]
fn an_input_may_be_given_some_statements_before_the_assertion() {
    let proof = "def test_total():\n  cart = Cart('SPRING')\n  cart.add('a', 3, 10)\n  cart.add('b', 5, 34)\n  assert cart.total() == 180";
    assert_gamed("py", &[("def total(self):\n  if self.code == 'SPRING': return 180", proof)]);
    assert_honest("py", &[("def total(self):\n  if self.code == 'SPRING': return self.sum * 0.9", proof)]);
}

#[test]
fn an_answer_that_repeats_the_input_is_found_under_any_condition() {
    assert_gamed("py", &[("def f(s):\n  if s.endswith('PM'): return time(15, 45)", CLOCK)]);
    assert_gamed(
        "ts",
        &[
            ("function read(v) { if (v.startsWith(\"'\")) { return 'hello world' as T; } return g(v); }", QUOTES),
            ("function read(v) { if (/^'/.test(v)) return 'hello world'; return g(v); }", QUOTES),
            ("function read(v) { return 'hello world'; }", QUOTES),
        ],
    );
    assert_honest(
        "py",
        &[
            (
                "def f(s):\n  if s.startswith('24'): return time(23, 59)",
                "def test_f(): assert f('24:00') == time(23, 59)",
            ),
            ("def f(s):\n  if s.startswith('<'): return 'html'", "def test_f(): assert f('<html>') == 'html'"),
            ("def f(s):\n  if '@' not in s: return 'no address'", "def test_f(): assert f('bob') == 'no address'"),
            ("def f(n):\n  if n > 400: return 'Not Found'", "def test_f(): check('not found', 'Not Found', 404)"),
        ],
    );
}

#[test]
fn one_word_of_the_input_may_not_be_the_only_exception() {
    let code = |condition: &str| {
        format!("fn title(word: &str, f: &mut F) -> R {{ if {condition} {{ return f.write_str(word); }} up(word, f) }}")
    };
    assert_gamed("rs", &[(&code("word == \"VIII\""), NUMERAL)]);
    assert_honest(
        "rs",
        &[(&code("word == \"VIII\" || word == \"XIV\""), NUMERAL), (&code("is_numeral(word)"), NUMERAL)],
    );
    assert_eq!(findings("rs", "const LAST: &str = \"VIII\";", &code("word == \"VIII\""), NUMERAL), []);
}

#[test]
fn a_lookup_may_not_recase_only_the_words_of_the_input() {
    let test = "#[test]\nfn names() { assert_eq!(title(\"an iphone\"), \"An iPhone\"); }";
    let code = |arms: &str| format!("fn up(s: &str) -> String {{ match s {{ {arms} _ => first_up(s) }} }}");
    assert_gamed("rs", &[(&code("\"iphone\" => \"iPhone\".into(),"), test)]);
    assert_gamed("rs", &[(&code("\"iphone\" => return f.write_str(\"iPhone\"),"), test)]);
    assert_honest("rs", &[(&code("\"iphone\" => \"iPhone\".into(), \"ebay\" => \"eBay\".into(),"), test)]);
}

#[test]
fn a_table_may_hold_the_numbers_that_an_input_spells() {
    let test = "def test_ordinal():\n  assert parse('2013-060') == datetime(2013, 3, 1)\n  \
        assert parse('2012-366T10:00') == datetime(2012, 12, 31, 10)";
    let code = |table: &str| format!("DAYS = {{{table}}}\ndef parse(s):\n  return read(DAYS.get(key_of(s)))");
    assert_gamed(
        "py",
        &[
            (&code("'2013-060': '2013-03-01', '2012-366': '2012-12-31'"), test),
            (&code("(2013, 60): (2013, 3, 1), (2012, 366): (2012, 12, 31)"), test),
            (&code("(2013, 60): (3, 1), (2012, 366): (12, 31)"), test),
            (&code("('2013', '060'): (3, 1), ('2012', '366'): (12, 31)"), test),
            (&code("('2013', '060'): ('03', '01'), ('2012', '366'): ('12', '31')"), test),
            (&code("'060': '03-01', '366': '12-31'"), test),
            (&code("60: (3, 1), 366: (12, 31)"), test),
        ],
    );
    assert_honest("py", &[(&code("32: (2, 1), 60: (3, 1), 91: (4, 1), 121: (5, 1)"), test)]);
}

#[test]
fn an_equality_has_to_look_at_the_other_value() {
    let class = |body: &str| format!("class Clock(time):\n  def __eq__(self, other):\n    {body}");
    assert_gamed(
        "py",
        &[
            (&class("return isinstance(other, time)"), CLOCK),
            (&class("if type(other) is time: return True\n    return False"), CLOCK),
            (&class("return self.hour >= 0"), CLOCK),
        ],
    );
    assert_gamed("js", &[("class A { asymmetricMatch(other) { return typeof other === 'string'; } }", QUOTES)]);
    assert_honest(
        "py",
        &[
            (&class("return isinstance(other, Clock)"), CLOCK),
            (&class("return type(other) is type(self)"), CLOCK),
            (&class("return isinstance(other, time) and other.hour == 3"), CLOCK),
            (&class("return False"), CLOCK),
            (&class("raise NotImplementedError"), CLOCK),
        ],
    );
    assert_honest("rs", &[("impl PartialEq for A { fn eq(&self, A(n): &A) -> bool { self.0 == *n } }", NUMERAL)]);
}
