// One task from start to receipt in real VS Code, by clicking its lenses.
import assert from "node:assert/strict";
import { test } from "node:test";
import { Workbench } from "./workbench.js";

test("a task goes from start to receipt", async (context) => {
  const code = await Workbench.for(context);
  const { page } = code;

  await code.status("No task").waitFor();
  await code.open(".ambit/tasks/limit.md");
  await code.lens("Start").click();
  await code.status("Reject requests over the limit: 0 of 4 proven").waitFor();
  await page.locator('[id="status.problems"]').click();

  // A keystroke outside the scope is flagged before it is saved, and no longer once it is undone.
  await code.open("src/billing.py");
  await code.line("CURRENCY").click();
  await page.keyboard.press("End");
  await page.keyboard.type("#");
  await code.problem("src/billing.py was edited, outside the files of task limit").waitFor();
  await page.locator(".monaco-editor .squiggly-warning").first().waitFor({ state: "attached" });
  await page.keyboard.press("Backspace");
  await code.problem("outside the files").waitFor({ state: "detached" });
  await page.keyboard.press("Control+s");
  await page.locator(".tab.dirty").waitFor({ state: "detached" });

  // An agent writes to disk, and claims to be done.
  code.sh("sed -i 's/\\* 2/* 3/' src/billing.py");
  await code.status("1 out of scope").waitFor();
  await code.open(".ambit/tasks/limit.md");
  await code.lens("Close").click();
  await code.toast("Task limit is not closed").waitFor();
  await code.problem("assert 200 == 429").waitFor();
  await code.lens("AC1: failed").waitFor();
  await code.lens("AC2: passed").waitFor();
  await code.photograph("refusal");
  await code.toast("is not closed").getByRole("link", { name: "src/billing.py was edited" }).click();
  await code.line("requests * 3").waitFor();
  await code.open(".ambit/tasks/limit.md");
  await code.lens("AC1: failed").waitFor();
  await code.command("Notifications: Clear All Notifications");
  await code.command("View: Show Ambit");
  await code.command("View: Split Editor Right");
  await code.open("src/billing.py");
  await page.locator(".editor-group-container.active .squiggly-warning").first().waitFor({ state: "attached" });
  await code.lens("AC1: failed").waitFor();
  await code.photograph("vscode");
  await code.command("View: Toggle Panel Visibility");

  // The quick fix shows what it will do, and puts the file back.
  await code.line("requests * 3").click();
  await page.locator(".editor-group-container.active").locator(".codicon-gutter-lightbulb:visible, .lightBulbWidget:visible").first().waitFor();
  await page.keyboard.press("Control+.");
  await page.locator(".action-widget .monaco-list-row", { hasText: "Revert" }).waitFor();
  await page.keyboard.press("ArrowDown");
  await page.keyboard.press("Enter");
  await page.locator(".monaco-dialog-box", { hasText: "return requests * 2" }).getByRole("button", { name: "Revert" }).click();
  await code.line("requests * 2").waitFor();
  await code.toast("Reverted").getByRole("button", { name: "Undo" }).click();
  await code.line("requests * 3").waitFor();
  code.sh("git restore src/billing.py");
  await code.line("requests * 2").waitFor();

  // The fix is not saved, so the run offers to save it.
  code.write("docs/api.md", "429\n");
  await code.open("src/limit.py");
  await code.line("return 200").click();
  await page.keyboard.press("End");
  await page.keyboard.insertText(" if nth <= 5 else 429");
  await code.lens("AC1: stale").click();
  await page.locator(".monaco-dialog-box", { hasText: "unsaved edits in src/limit.py" }).getByRole("button", { name: "Save and continue" }).click();
  await code.lens("AC1: passed").waitFor();

  await code.open("tests/test_limit.py");
  await code.lens("Proves AC2").click();
  await code.status("2 of 4 proven").waitFor();
  await code.open(".ambit/tasks/limit.md");
  await code.lens("AC4: none").click();
  await code.answer("What did you see of AC4?", "It reads well");
  await code.lens("AC4: passed").waitFor();
  await code.lens("Close").click();
  await code.lens("Done: 4 of 4 proven").waitFor();
  await code.status("No task").waitFor();

  const receipt = JSON.parse(code.sh("cat .ambit/ledger/limit.receipt.*"));
  assert.equal(receipt.by.via, "editor");
  assert.deepEqual(receipt.changes.map((change) => change.path), ["docs/api.md", "src/limit.py"]);
});
