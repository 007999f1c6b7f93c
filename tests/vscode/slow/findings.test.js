// In real VS Code, the quick fixes of several findings on one line can be told apart.
import assert from "node:assert/strict";
import { test } from "node:test";
import { PROJECT, Workbench } from "../workbench.js";

test("each quick fix on a line with three findings says which, and what follows", async (context) => {
  const config = "approvals: anyone\ngates:\n  lint: {run: 'ruff check --no-cache -e --select T20,F --output-format json', findings: ruff}\n";
  const code = await Workbench.for(context, { prepare: (it) => it.write(".ambit/config.yml", config) });
  const { page } = code;
  code.sh(`PATH="${PROJECT}/target/debug:$PATH"; ambit new Report --file a.py --run true --start`);
  code.write("a.py", "print(first, second)\n");
  await code.status("Report: 0 of 1 proven").waitFor();
  await code.command("Ambit: Close Task");
  await code.status("3 findings block the close").waitFor();
  await code.command("Notifications: Clear All Notifications");
  await code.open("a.py");
  await code.line("second").click();
  await page.keyboard.press("End");
  await page.keyboard.press("Control+.");
  const rows = page.locator(".action-widget .monaco-list-row");
  await rows.filter({ hasText: "Reject finding" }).first().waitFor();
  const titles = (await rows.allInnerTexts()).join("\n");
  for (const finding of ["`print` found", "Undefined name `first`", "Undefined name `second`"]) {
    assert.match(titles, new RegExp(`Require a fix for finding “${finding}”.*: it blocks until then`));
    assert.match(titles, new RegExp(`Reject finding “${finding}”.*: it is mistaken, and no longer blocks`));
  }
});
