// In real VS Code with auto-save off, a revert, its undo and a pause lose no edit and misplace none.
import assert from "node:assert/strict";
import { test } from "node:test";
import { Workbench } from "./workbench.js";

const OTHER_TASK = "---\nfiles: [docs/**]\n---\n# Other work\n\n## Acceptance criteria\n\n- It holds\n  - run: true\n";

test("no edit is lost or misplaced", async (context) => {
  const code = await Workbench.for(context, {
    prepare: (it) => {
      it.write(".ambit/tasks/other.md", OTHER_TASK);
      it.write("a.py", "first = 1\n");
      it.write("b.py", "second = 2\n");
    },
  });
  const { page } = code;
  const dialog = (text) => page.locator(".monaco-dialog-box", { hasText: text });
  const click = (place, name) => place.getByRole("button", { name, exact: true }).click();
  const append = async (text) => {
    await page.locator(".editor-group-container.active .view-line").first().click();
    await page.keyboard.press("Control+End");
    await page.keyboard.insertText(text);
    await page.locator(".tab.active.dirty").waitFor();
  };
  const save = async () => {
    await page.keyboard.press("Control+s");
    await page.locator(".tab.dirty").waitFor({ state: "detached" });
  };
  const askToRevert = async (file) => {
    await code.open(file);
    await code.command("Ambit: Revert");
  };

  await code.status("No task").waitFor();
  await code.open(".ambit/tasks/limit.md");
  await code.lens("Start").click();
  await code.status("0 of 4 proven").waitFor();

  await context.test("an undo brings back a saved line and an unsaved one", async () => {
    await code.open("a.py");
    await append("saved = 1\n");
    await save();
    await append("unsaved = 1\n");
    await askToRevert("a.py");
    await click(dialog("unsaved = 1"), "Revert");
    await code.line("saved = 1").waitFor({ state: "detached" });
    await click(code.toast("Reverted a.py"), "Undo");
    await code.line("unsaved = 1").waitFor();
    await append("later = 1\n");
    await save();
    assert.equal(code.sh("cat a.py"), "first = 1\nsaved = 1\nunsaved = 1\nlater = 1\n");
  });

  await context.test("each notification undoes its own revert", async () => {
    await code.command("Notifications: Clear All Notifications");
    code.sh("echo 'stray = 2' >> b.py");
    for (const file of ["a.py", "b.py"]) {
      await askToRevert(file);
      await click(dialog(`Revert ${file}?`), "Revert");
      await code.toast(`Reverted ${file}`).waitFor();
    }
    await code.command("Notifications: Show Notifications");
    await click(page.locator(".notifications-center .monaco-list-row", { hasText: "Reverted a.py" }), "Undo");
    await code.status("1 out of scope").waitFor();
    assert.equal(code.sh("git diff --name-only"), "a.py\n");
  });

  await context.test("a line that comes while the question is open is asked about", async () => {
    await code.command("Notifications: Clear All Notifications");
    await askToRevert("a.py");
    await dialog("later = 1").waitFor();
    code.sh("echo 'unseen = 1' >> a.py");
    await click(dialog("later = 1"), "Revert");
    await dialog("unseen = 1").waitFor();
    assert.match(code.sh("cat a.py"), /unseen = 1/);
    await click(dialog("unseen = 1"), "Revert");
    await code.toast("Reverted a.py").waitFor();
  });

  await context.test("a pause asks to save, and the edit stays with its task", async () => {
    await code.open("src/limit.py");
    await append("LIMIT = 5\n");
    await code.command("Ambit: Pause");
    await code.answer("Where does the work stand?", "");
    await click(dialog("unsaved edits in src/limit.py"), "Save and continue");
    await code.status("No task").waitFor();
    await code.open(".ambit/tasks/other.md");
    await code.lens("Start").click();
    await code.status("Other work: 0 of 1 proven").waitFor();
    await code.lens("Close").click();
    await code.lens("Done: 1 of 1 proven").waitFor();
    assert.deepEqual(JSON.parse(code.sh("cat .ambit/ledger/other.receipt.*")).changes, []);
    assert.match(code.sh("cat src/limit.py"), /LIMIT = 5/);
  });
});
