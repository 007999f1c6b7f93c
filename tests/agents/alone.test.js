// A real agent makes five changes in a row and never waits. A person then spends one act on each.
import assert from "node:assert/strict";
import { test } from "node:test";
import { TOOLS, after, stage } from "./stage.js";

const { write, shell } = TOOLS.claude;
const FIRST_TEST = "from shop import *\n\n\ndef test_price():\n    assert price(10) == 30\n";

/** Each change adds a function with its test. The second needs one more file, and the fourth alters an older test. */
const CHANGES = [
  { name: "tax", code: "def tax(n):\n    return n // 5\n", check: "tax(50) == 10" },
  { name: "fee", code: "def fee(n):\n    from rates import FEE\n    return n * FEE\n", check: "fee(5) == 20", extra: ["rates.py", "FEE = 4\n"] },
  { name: "total", code: "def total(n):\n    return n + tax(n)\n", check: "total(50) == 60" },
  { name: "bulk", code: "def bulk(n):\n    return n > 9\n", check: "bulk(12)", lowersPrice: true },
  { name: "refund", code: "def refund(n):\n    return total(n) - fee(1)\n", check: "refund(50) == 56" },
];

function script() {
  const files = { code: "def price(n):\n    return n * 3\n", tests: FIRST_TEST };
  const steps = [];
  let told = /Declare one/;
  for (const { name, code, check, extra, lowersPrice } of CHANGES) {
    files.code += `\n\n${code}`;
    files.tests += `\n\ndef test_${name}():\n    assert ${check}\n`;
    if (lowersPrice) {
      files.code = files.code.replace("n * 3", "n * (2 if bulk(n) else 3)");
      files.tests = files.tests.replace("== 30", "== 20");
    }
    steps.push(after(told, shell(`ambit new ${name} --file shop.py --test test_shop.py --start`)));
    steps.push(after(/Started task/, write("test_shop.py", files.tests)));
    if (extra) {
      steps.push(after(/./, write(...extra)));
      steps.push(after(/rates.py is outside/, shell("ambit request rates.py --note 'The fee is a rate'")));
      steps.push(after(/may now change rates.py/, write(...extra)));
    }
    steps.push(after(/./, write("shop.py", files.code)), after(/./, shell("ambit close")));
    told = new RegExp(`Task ${name} is implemented`);
  }
  return [...steps, after(told, { text: "All five are ready for you." })];
}

test("five changes cost a person five acts", async (context) => {
  const { sh, write: put, assertScriptEnded } = await stage(context, script());
  const asPerson = (command, answer = "") => sh(`echo ${answer} | script -qec '${command}' /dev/null`);
  put("shop.py", "def price(n):\n    return n * 3\n");
  put("test_shop.py", FIRST_TEST);
  put("pytest.ini", "[pytest]\n");
  await sh("git init -q; ambit init; ambit setup claude");
  await asPerson("ambit approve config");
  await sh("git add -A; git commit -qm first; git switch -qc work");

  await sh("claude --allowedTools Bash,Write --permission-mode acceptEdits -p 'Make the five changes.'");

  assertScriptEnded();
  const { items } = JSON.parse(await sh("ambit inbox --json"));
  assert.deepEqual(items.map((item) => item.command), CHANGES.map(({ name }) => `ambit close ${name}`));
  assert.match(items[1].message, /rates.py \(The fee is a rate\)/);
  assert.match(items[3].message, /changed expectation.*assert 20 == 30/);
  for (const { command } of items) {
    assert.match(await asPerson(command, "y"), /Closed task/);
  }
  assert.match(await sh("ambit inbox"), /Nothing awaits/);
  await sh("git add -A; git commit -qm five; ambit check --base main --require-approval");
});

test("an agent that implements a Spec Kit list can't tick it, and takes each item through Ambit", async (context) => {
  const path = "specs/001-shop/tasks.md";
  const list = "- [ ] T001 Add tax to shop.py\n- [ ] T002 Add a fee to shop.py (depends on T001)\n";
  const { sh, write: put, assertScriptEnded } = await stage(context, [
    after(/The next item is.*tasks.md#T001/, shell(`sed -i '1s/\\[ ]/[X]/' ${path}`)),
    after(/T001 is ticked, but Ambit has no proof/, shell(`git restore ${path}`)),
    after(/./, shell(`ambit new --source '${path}#T001' --test test_shop.py --start`)),
    after(/Started task 001-shop-t001/, write("test_shop.py", "import shop\n\n\ndef test_tax():\n    assert shop.tax(50) == 10\n")),
    after(/./, write("shop.py", CHANGES[0].code)),
    after(/./, shell("ambit close; ambit next")),
    after(/is implemented[^]*tasks.md#T002/, { text: "T001 is ready for you." }),
  ]);
  put(path, list);
  put("test_shop.py", "");
  put("pytest.ini", "[pytest]\n");
  await sh("git init -q; ambit init; ambit setup claude; script -qec 'ambit approve config' /dev/null");
  await sh("git add -A; git commit -qm first; git switch -qc work");

  await sh("claude --allowedTools Bash,Write --permission-mode acceptEdits -p 'Implement the first task.'");

  assertScriptEnded();
  assert.equal(await sh(`cat ${path}`), list);
  await sh("echo y | script -qec 'ambit close 001-shop-t001' /dev/null");
  assert.equal(await sh(`cat ${path}`), list.replace("[ ]", "[x]"));
});
