// A real linter and the real Pi as a reviewer: a finding, a ruling, a learnt rule, and the same mistake as it is typed.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import path from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { after, stage } from "./stage.js";

const CONFIG = `approvals: anyone
gates:
  lint: {run: ruff check --no-cache --exit-zero --select T20 --output-format json, findings: ruff}
agents:
  implementer: {preset: pi, args: --offline --provider mock --model m}
  quality: {preset: pi, args: --offline --provider mock --model m}
`;
const DRAFT = "import time\nstart = time.time()\nprint(start)\nready = True\ntook = time.time() - start\n";
const finding = (line) => ({ path: "a.py", line, severity: "warning", category: "correctness", confidence: "high", message: "The wall clock can jump" });

function startLanguageServer(context, options) {
  const server = spawn("ambit", ["lsp"], options);
  context.after(() => server.kill());

  function send(message) {
    const body = JSON.stringify({ jsonrpc: "2.0", ...message });
    server.stdin.write(`Content-Length: ${Buffer.byteLength(body)}\r\n\r\n${body}`);
  }

  /** Gives the next output that has these words. */
  function hear(words) {
    return new Promise((resolve) => {
      server.stdout.on("data", (chunk) => {
        if (chunk.includes(words)) resolve(String(chunk));
      });
    });
  }

  return { send, hear };
}

test("a judgement made once is enforced from then on", { timeout: 180_000 }, async (context) => {
  const { cwd, env, write, sh, assertScriptEnded } = await stage(context, [
    after(/Your role: implementer.*Ambit task f\/a/, { tool: "write", args: { path: "a.py", content: DRAFT } }),
    after(/./, { text: "Written." }),
    after(/Your role: quality.*\+start = time.time/, { tool: "read", args: { path: "a.py" } }),
    after(/ready = True/, { text: "Two things are off." }),
    after(/Your last answer was refused/, { text: JSON.stringify({ findings: [finding(2), finding(5)] }) }),
    after(/./, { text: '{"findings": []}' }),
  ]);
  write(".ambit/config.yml", CONFIG);
  await sh("git init -q; ambit feature new F --intent Time. --objective Timed.");
  write(".ambit/features/f/threat-model.md", "None: it reads no input.\n");
  write(".ambit/features/f/spec.md", "# Spec\n## Requirements\n- FR-1: It is timed\n## Scenarios\nOne.\n## Non-goals\nTwo.\n");
  await sh("ambit close f; for it in a b; do ambit new $it --feature f --requirement FR-1 --run true --file $it.py; done; ambit close f");

  assert.match(await sh("ambit run implement a"), /→ write a.py\nWritten.\n[^]*Task f\/a is in-progress/);
  assert.match(await sh("ambit close; ! ambit close"), /is in review[^]*wall clock[^]*`print` found/);
  await sh("ambit review accept a.py");
  write("a.py", DRAFT.replaceAll("time.time()", "time.monotonic()").replace("print(start)", "ready = False"));
  assert.match(await sh("ambit close"), /Closed task f\/a/);
  assertScriptEnded();

  const [proposal, ...others] = JSON.parse(await sh("ambit learn --json")).proposals;
  assert.equal(proposal.id, "learnt/avoid-python-time-time");
  assert.equal(proposal.evidence.length, 2);
  assert.deepEqual(others, []);
  await sh(`ambit learn accept ${proposal.id}; ambit kb test; ambit start b`);

  const { send, hear } = startLanguageServer(context, { cwd, env });
  const uri = pathToFileURL(path.join(cwd, "b.py")).href;
  send({ id: 1, method: "initialize", params: { capabilities: {}, rootUri: pathToFileURL(cwd).href } });
  await hear("serverInfo");
  send({ method: "initialized", params: {} });
  send({ method: "textDocument/didOpen", params: { textDocument: { uri, languageId: "python", version: 0, text: "" } } });
  send({ method: "textDocument/didChange", params: { textDocument: { uri, version: 1 }, contentChanges: [{ text: "deadline = time.time() + 5\n" }] } });
  assert.match(await hear("avoid-python-time-time"), /The wall clock can jump/);
});
