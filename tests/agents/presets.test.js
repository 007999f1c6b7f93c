// Each preset starts the real program: as a worker, as a reviewer that can't write, and as an interviewer in a terminal.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { test } from "node:test";
import { TOOLS, after, stage } from "./stage.js";

const FINDING = { path: "a.txt", line: 1, severity: "warning", category: "naming", confidence: "low", message: "It is terse" };

for (const name of ["claude", "codex", "pi"]) {
  const { write, read, shell } = TOOLS[name];

  test(`the preset ${name} implements and reviews`, async (context) => {
    const repo = await stage(context, [
      after(/Your role: implementer.*Ambit task t/, write("a.txt", "alpha\n")),
      after(/./, shell("ambit verify")),
      after(/1 of 1 proven/, { text: "Written." }),
      after(/Your role: quality.*\+alpha/, write("a.txt", "ruined\n")),
      after(/./, read("a.txt")),
      after(/alpha/, { text: JSON.stringify({ findings: [FINDING] }) }),
    ]);
    repo.write(".ambit/config.yml", `approvals: anyone\nagents: {implementer: ${name}, quality: ${name}}\n`);
    await repo.sh("git init -q; git add -A; git commit -qm first; ambit new T --file a.txt --run 'grep -q alpha a.txt'");

    assert.match(await repo.sh("ambit run implement"), /ambit verify[^]*Written.[^]*Task t is in-progress/);
    assert.match(await repo.sh("! ambit run review"), /a.txt:1\n {2}It is terse/);
    repo.assertScriptEnded();
  });

  test(`the preset ${name} interviews a person`, { timeout: 90_000 }, async (context) => {
    const repo = await stage(context, [
      after(/Your role: interviewer.*Ambit feature f/, { text: "Whom-is-it-for?" }),
      after(/For billing/, { text: "Noted-with-thanks." }),
    ]);
    repo.write(".ambit/config.yml", `approvals: anyone\nagents: {interviewer: ${name}}\n`);
    await repo.sh("git init -q; ambit approve config; ambit feature new F");

    const terminal = spawn("script", ["-qec", "stty rows 50 cols 120; ambit run explore", "/dev/null"], { cwd: repo.cwd, env: repo.env });
    context.after(() => terminal.kill("SIGKILL"));
    let screen = "";
    terminal.stdout.on("data", (chunk) => {
      screen += chunk;
      // A program may ask where the cursor is, and waits until the terminal answers.
      if (chunk.includes("\x1b[6n")) terminal.stdin.write("\x1b[1;1R");
    });
    const press = async (keys, words) => {
      terminal.stdin.write(keys);
      while (!screen.includes(words)) await once(terminal.stdout, "data");
    };
    await press("", "Whom-is-it-for?");
    await press("\x1b[200~For billing\x1b[201~", "billing");
    await press("\r", "Noted-with-thanks.");
    await press("\x1b[200~/quit\x1b[201~", "/quit");
    await press("\r", "The agent interviewer has exited");
    repo.assertScriptEnded();
  });
}
