// In real VS Code, acts on features and findings do what was shown, and the board and the report keep their tabs.
import assert from "node:assert/strict";
import { test } from "node:test";
import { Workbench } from "../workbench.js";

const SPEC = "# Spec\n\n## Requirements\n\n- **FR-001**: Count them (T-001)\n\n## Scenarios\n\nOne comes.\n\n## Non-goals\n\nBilling.\n";
const CONFIG = "approvals: anyone\ngates:\n  lint: {run: ruff check --no-cache -e --select T20 --output-format json, findings: ruff}\n";

function prepare(code) {
  code.sh("rm .ambit/tasks/limit.md");
  code.write(".ambit/config.yml", CONFIG);
  code.write("a.py", "");
}

test("acts on features and findings", async (context) => {
  const code = await Workbench.for(context, { prepare });
  const { page } = code;
  const step = (name, body) => code.step(context, name, body);
  const listed = (kind, id) => JSON.parse(code.agent("ambit list --json"))[kind].find((it) => it.id === id);
  const begin = (id, tier) => code.agent(`ambit feature new ${id} --tier ${tier} --intent Fair. --objective Fed.; ambit close ${id}`);
  const draft = async (title) => {
    await code.answer("What does the task achieve?", title);
    await page.getByPlaceholder("The files that the task may change").fill("docs");
    await page.keyboard.press("Enter");
  };
  await code.status("No task").waitFor();
  await code.command("View: Show Ambit");

  await step("a double click on Close implement is one step, and a dropped task is counted nowhere", async () => {
    begin("tidy", "small");
    code.agent("for id in kept gone; do ambit new $id --feature tidy --file docs --run true; done; ambit close tidy");
    code.agent("ambit drop gone --note No; ambit start kept; ambit close");
    await code.open(".ambit/features/tidy/intent.md");
    await code.lens("implement, 1 of 1 done").waitFor();
    await code.row("implement · 1 of 1 done").waitFor();
    await code.lens("Close implement").dblclick({ delay: 60 });
    await code.lens("Close ship").waitFor();
    await code.toast("Closed implement").waitFor();
    assert.equal(listed("features", "tidy").phase, "ship");
    code.agent("ambit close tidy");
  });

  await step("New Task asks for its feature, and an uncovered requirement drafts its task", async () => {
    begin("quotas", "medium");
    code.write(".ambit/features/quotas/spec.md", SPEC);
    code.write(".ambit/features/quotas/threat-model.md", "# Threats\n\n- **T-001**: A flood\n");
    await code.row("shipped").click();
    await code.press("shipped", "New Task", page.locator(".pane-header"));
    await draft("Alone");
    await code.choice("quotas, propose").waitFor();
    assert.equal(await code.choice("tidy").count(), 0);
    await code.choice("No feature").click();
    await code.toast("Drafted .ambit/tasks/alone.md").waitFor();
    await code.line("# Alone").waitFor();

    await code.open(".ambit/features/quotas/spec.md");
    await code.lens("No task covers FR-001").click();
    await draft("Count");
    await code.toast("Drafted .ambit/features/quotas/tasks/count.md").waitFor();
    await code.line("# Count").waitFor();
    assert.match(code.sh("cat .ambit/features/quotas/tasks/count.md"), /FR-001/);
    code.sh("printf -- '\\n- AC1: It counts\\n  - run: true\\n' >> .ambit/features/quotas/tasks/count.md");
  });

  await step("both rejections of a plan show", async () => {
    for (const note of ["Too vague", "Still vague"]) {
      await code.command("Ambit: Reject");
      await code.answer("Why is the plan of feature quotas rejected?", note);
      await code.toast("Rejected the plan").waitFor();
      await code.clearNotifications();
    }
    await page.locator('[id="status.problems"]').click();
    await code.problem("Too vague").waitFor();
    await code.problem("Still vague").waitFor();
    await code.command("View: Toggle Panel Visibility");
    assert.match(code.agent("ambit brief quotas"), /Too vague[^]*Still vague/);
  });

  await step("a double click on a task's Close stops at the person's gate, and Reject names its target", async () => {
    code.agent("ambit close quotas; ambit start count");
    await code.open(".ambit/features/quotas/tasks/count.md");
    await code.lens("Pause").waitFor();
    await code.lens("Close").dblclick({ delay: 60 });
    await code.lens("accept the change").waitFor();
    await code.toast("is implemented").waitFor();
    assert.equal(listed("tasks", "quotas/count").state, "implemented");

    begin("later", "small");
    await code.command("Ambit: Reject");
    await code.choice("Attempt 1 at task quotas/count").waitFor();
    await code.choice("The plan of feature later").click();
    await code.answer("Why is the plan of feature later rejected?", "Not yet");
    await code.toast("Rejected the plan of feature later").waitFor();
    code.agent("ambit close");
  });

  await step("a finding is decided again, and a proposed rule is rejected in a box", async () => {
    code.agent("ambit new Say --file a.py --run true --start; printf 'print(1)\\nprint(2)\\n' > a.py; ambit close || true");
    await code.status("2 findings block the close").waitFor();
    code.agent("ambit review note a.py");
    await code.open("a.py");
    await code.lens("Decide again").click();
    await code.choice("Require a fix").click();
    await code.status("1 finding blocks the close").waitFor();
    code.agent("ambit review reject $(ambit review | awk '/ line [12]:/ { print $1 }') --note Script");
    await code.command("Ambit: Learn Rules from Findings");
    await code.dialog("A person rejected this 2 times").getByRole("button", { name: "Reject" }).click();
    await code.answer("not wanted?", "Too broad");
    await code.toast("will not be proposed again").waitFor();
  });

  await step("drift shows on a done task", async () => {
    code.write(".ambit/features/quotas/spec.md", SPEC.replace("Count them", "Count them twice"));
    await code.row("drift · implement · 1 of 1 done").waitFor();
    await code.press("FR-001 has changed", "Decide");
    await code.choice("still suffice").waitFor();
    await page.keyboard.press("Escape");
    await code.command("View: Close All Editors");
    await code.command("Ambit: Show Board");
    await code.webview().locator(".card", { hasText: "Drifted" }).locator(".bar .stale").waitFor();
  });

  await step("the report follows the editor's theme, and each page keeps one tab over a reload", async () => {
    await code.webview().locator("#finished").check();
    code.write("../user/Machine/settings.json", JSON.stringify({ "workbench.preferredDarkColorTheme": "Light Modern" }));
    await page.locator(".monaco-workbench.vs").waitFor();
    const colours = () => code.webview().locator("body:has(h1)").evaluate((body) => {
      const style = body.ownerDocument.defaultView.getComputedStyle(body);
      return [style.color, style.backgroundColor];
    });
    // A page takes the keyboard as it loads, and would close the palette.
    const command = (title) => page.locator(".sidebar .title-label").click().then(() => code.command(title));
    for (const title of ["Sooner", "Afterwards"]) {
      code.agent(`ambit new ${title}`);
      await command("Ambit: Show the Report");
      await code.webview().locator("h4", { hasText: title }).waitFor();
    }
    assert.deepEqual(await colours(), ["rgb(0, 0, 0)", "rgb(255, 255, 255)"]);

    await Promise.all([page.waitForEvent("load"), command("Developer: Reload Window")]);
    await code.status("Say: ").waitFor();
    await code.webview().locator("h1", { hasText: "quotas" }).waitFor();
    await command("Ambit: Show Board");
    await code.webview().locator("#finished:checked").waitFor();
    assert.deepEqual([await code.tabs("Ambit Board").count(), await code.tabs("Ambit Report").count()], [1, 1]);
  });
});
