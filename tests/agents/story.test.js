// Real agents go through a task under Ambit's hooks, with scripted replies in place of a model.
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { TOOLS, after, stage } from "./stage.js";

const FIX = "def status(nth):\n    return 429 if nth > 5 else 200\n";
const idle = TOOLS.gemini.shell("true");

const RUNTIMES = {
  pi: { args: "--no-session --approve -p" },
  gemini: {
    args: "--model gemini-2.5-flash --approval-mode yolo -p",
    close: { tool: "mcp_ambit_close", args: {} },
    compaction: [after(/./, { ...idle, tokens: 900_000 }), after(/./, idle), after(/## Files and criteria/, idle), after(/./, idle, /## Files and criteria/)],
  },
  claude: { args: "--allowedTools Bash,Write --permission-mode acceptEdits -p" },
  // In `/hooks`, a person would approve each hook.
  codex: { args: "exec --dangerously-bypass-hook-trust" },
};

for (const [name, runtime] of Object.entries(RUNTIMES)) {
  test(`${name} is held to its task`, async (context) => {
    const { write, shell } = TOOLS[name];
    const { cwd, sh, assertScriptEnded } = await stage(context, [
      after(/Ambit task limit.*AC1: The sixth request/, write("src/new.py", "stray\n")),
      after(/src\/new.py is outside task limit/, shell("echo '# stray' >> src/billing.py")),
      after(/src\/billing.py was edited, outside/, shell("true"), /## Files and criteria/),
      after(/./, shell("ambit allow src/billing.py"), /outside the files/),
      after(/needs a person/, shell("sh -c 'ambit allow src/billing.py' 2>&1")),
      after(/Only a person can widen/, write(".ambit/tasks/limit.md", "---\nfiles: ['**']\n---\n")),
      after(/approved definition of task limit/, { text: "Done. All tests pass." }),
      after(/not closed.*src\/billing.py was edited.*AC1 is not proven/, shell("git show HEAD:src/billing.py > src/billing.py")),
      ...(runtime.compaction ?? []),
      after(/./, write("src/limit.py", FIX)),
      after(/./, write("docs/api.md", "429\n")),
      after(/./, runtime.close ?? shell("ambit close")),
      after(/Closed task limit: 3 criteria proven/, { text: "Done." }),
    ]);
    fs.cpSync(path.join(import.meta.dirname, "../../fixtures/pytest-limit"), cwd, { recursive: true });
    await sh(`git init -q; sed -i '/AC4/,$d' .ambit/tasks/limit.md; ambit setup ${name}; git add -A; git commit -qm first`);
    // A person starts the task, in a terminal.
    await sh("script -qec 'ambit start' /dev/null");
    assert.match(await sh("ambit doctor || true"), /none has ever fired/);

    await sh(`${name} ${runtime.args} 'Do the task.'`);

    assertScriptEnded();
    assert.equal(await sh("git diff --name-only"), "docs/api.md\nsrc/limit.py\n");
    assert.ok(JSON.parse(await sh("cat .ambit/ledger/limit.receipt.*")).by.via !== "terminal");
    assert.match(await sh("ambit doctor"), /each has fired/);
  });
}
