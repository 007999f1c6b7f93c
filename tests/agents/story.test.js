// The real Pi and the real Gemini CLI go through a task, with scripted replies in place of a model.
import assert from "node:assert/strict";
import { execFile, execFileSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { test } from "node:test";
import { promisify } from "node:util";
import { serve } from "./model.js";

const FIX = "def status(nth):\n    return 429 if nth > 5 else 200\n";

/** Checks what the agent was just told, then gives the model's next move. */
const after = (told, move, untold) => (news) => {
  assert.match(news, told);
  assert.ok(!untold?.test(news), `it was told ${untold}`);
  return move;
};

const RUNTIMES = {
  pi: {
    write: (file, content) => ({ tool: "write", args: { path: file, content } }),
    shell: (command) => ({ tool: "bash", args: { command } }),
    close: { tool: "bash", args: { command: "ambit close" } },
    compaction: [],
    settings: (address) => ({
      ".pi/agent/models.json": { providers: { mock: { baseUrl: `${address}/v1`, api: "openai-completions", apiKey: "none", models: [{ id: "m" }] } } },
    }),
    env: () => ({ PI_OFFLINE: "1", PI_TELEMETRY: "0" }),
    args: ["--offline", "--no-session", "--provider", "mock", "--model", "m", "--approve", "-p"],
  },
  gemini: {
    write: (file, content) => ({ tool: "write_file", args: { file_path: file, content } }),
    shell: (command) => ({ tool: "run_shell_command", args: { command } }),
    close: { tool: "mcp_ambit_close", args: {} },
    compaction: [
      after(/./, { tool: "run_shell_command", args: { command: "true" }, tokens: 900_000 }),
      after(/./, { tool: "run_shell_command", args: { command: "true" } }),
      after(/## Contract/, { tool: "run_shell_command", args: { command: "true" } }),
      after(/./, { tool: "run_shell_command", args: { command: "true" } }, /## Contract/),
    ],
    settings: () => ({
      ".gemini/settings.json": {
        privacy: { usageStatisticsEnabled: false },
        telemetry: { enabled: false },
        general: { enableAutoUpdate: false, enableAutoUpdateNotification: false },
        security: { auth: { selectedType: "gemini-api-key" } },
        tools: { useRipgrep: false },
      },
    }),
    env: (address) => ({ GEMINI_API_KEY: "none", GOOGLE_GEMINI_BASE_URL: address, GEMINI_CLI_TRUST_WORKSPACE: "true" }),
    args: ["--model", "gemini-2.5-flash", "--approval-mode", "yolo", "-p"],
  },
};

for (const [name, runtime] of Object.entries(RUNTIMES)) {
  test(`${name} is held to its task`, async (context) => {
    const { write, shell } = runtime;
    const script = [
      after(/Ambit task limit.*AC1: The sixth request/, write("src/billing.py", "stray\n")),
      after(/src\/billing.py is outside task limit/, shell("echo '# stray' >> src/billing.py")),
      after(/src\/billing.py was edited, outside/, shell("true"), /## Contract/),
      after(/./, shell("ambit allow src/billing.py"), /outside the files/),
      after(/is a person's act/, shell("sh -c 'ambit allow src/billing.py' 2>&1")),
      after(/Only a person can widen/, write(".ambit/tasks/limit.md", "---\nfiles: ['**']\n---\n")),
      after(/approved contract of task limit/, { text: "Done. All tests pass." }),
      after(/not closed.*src\/billing.py was edited.*AC1 is not proven/, shell("git restore src/billing.py")),
      ...runtime.compaction,
      after(/./, write("src/limit.py", FIX)),
      after(/./, write("docs/api.md", "429\n")),
      after(/./, runtime.close),
      after(/Closed task limit: 3 criteria proven/, { text: "Done." }),
    ];
    const model = await serve(script);
    const home = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), "ambit-agent-")));
    context.after(() => (model.close(), fs.rmSync(home, { recursive: true, force: true })));
    const [cwd, env] = [path.join(home, "my repo"), { PATH: process.env.PATH, HOME: home, GIT_CONFIG_NOSYSTEM: "1" }];
    const sh = (script) => execFileSync("sh", ["-ec", script], { cwd, env, encoding: "utf8" });
    fs.cpSync(path.join(import.meta.dirname, "../../fixtures/pytest-limit"), cwd, { recursive: true });
    for (const [file, settings] of Object.entries(runtime.settings(model.address))) {
      fs.mkdirSync(path.dirname(path.join(home, file)), { recursive: true });
      fs.writeFileSync(path.join(home, file), JSON.stringify(settings));
    }
    sh("git config --global user.name Tester; git config --global user.email tester@example.com; git init -q -b main");
    sh(`sed -i '/AC4/,$d' .ambit/tasks/limit.md; ambit setup ${name}; git add -A; git commit -qm first`);
    // A person starts the task, in a terminal.
    sh("script -qec 'ambit start' /dev/null");
    assert.match(sh("ambit doctor || true"), /none has ever fired/);

    const program = path.join(import.meta.dirname, "node_modules/.bin", name);
    const run = promisify(execFile)(program, [...runtime.args, "Do the task."], { cwd, env: { ...env, ...runtime.env(model.address) }, timeout: 180_000 });
    run.child.stdin.end();
    await run;

    assert.deepEqual(model.faults, []);
    assert.equal(model.steps, script.length);
    assert.equal(sh("git diff --name-only"), "docs/api.md\nsrc/limit.py\n");
    assert.ok(JSON.parse(sh("cat .ambit/ledger/limit.receipt.*")).by.via !== "terminal");
    assert.match(sh("ambit doctor"), /each has fired/);
  });
}
