// In real VS Code, an act on a task does what was shown, to the thing that was shown, once.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { test } from "node:test";
import { Workbench } from "../workbench.js";

const task = (title, file) => `---\nfiles: [${file}]\n---\n# ${title}\n\n## Acceptance criteria\n\n- AC1: It holds\n  - run: true\n`;
const STRAYS = ["a", "b", "c", "d", "e", "f"].map((letter) => `stray_${letter}.txt`);

function prepare(code) {
  code.write(".ambit/config.yml", "approvals: person\n");
  code.sh("rm .ambit/tasks/limit.md");
  code.write(".ambit/tasks/first.md", task("First work", "docs"));
  code.write(".ambit/tasks/second.md", task("Second work", "src/limit.py"));
}

test("acts on tasks", async (context) => {
  const code = await Workbench.for(context, { prepare, settings: { "ambit.verifyOnSave": true } });
  const { page } = code;
  const click = (place, name) => place.getByRole("button", { name, exact: true }).click();
  const step = (name, body) => code.step(context, name, body);
  const fileOf = (id) => code.sh(`cat .ambit/tasks/${id}.md`);
  const type = async (file, text) => {
    await code.open(file);
    await code.line("").click();
    await page.keyboard.press("Control+End");
    await page.keyboard.insertText(text);
    await page.locator(".tab.active.dirty").waitFor();
  };
  await code.status("No task").waitFor();
  await code.command("View: Show Ambit");
  await code.press(/^\s*First work/, "Start Task");
  await code.status("First work: 0 of 1 proven").waitFor();

  await step("Allow on a row is for that file, while another process writes", async () => {
    await code.open("src/billing.py");
    // A list draws only the rows that it has room for.
    const togglePanesBelow = async () => {
      for (const hasText of ["Timeline", "Tasks"]) await page.locator(".sidebar .pane-header .title", { hasText }).click();
    };
    await togglePanesBelow();
    code.sh(`touch ${STRAYS.join(" ")}`);
    const script = "n=0; while :; do n=$((n + 1)); echo $n > docs/busy_$((n % 3)).txt; rm -f docs/busy_$(((n + 1) % 3)).txt; sleep 0.05; done";
    const writer = spawn("sh", ["-c", script], { cwd: code.root, stdio: "ignore" });
    try {
      // From the bottom up: a quick click on a row that has just moved up counts as the rest of a double click.
      const waiting = [...STRAYS];
      while (waiting.length > 0) {
        await code.press(waiting.at(-1), "Allow This File");
        // VS Code does not say which row was clicked while it draws the rows afresh. Such a click must do nothing.
        const answer = await code.toast(/may now change|nothing was done\. Click again/).innerText();
        if (answer.includes("may now change")) assert.ok(answer.includes(waiting.pop()), answer);
        assert.deepEqual(STRAYS.filter((stray) => !fileOf("first").includes(stray)), waiting);
        await code.clearNotifications();
        await code.toast("").waitFor({ state: "detached" });
      }
    } finally {
      writer.kill();
      await togglePanesBelow();
    }
    assert.doesNotMatch(fileOf("first"), /billing/);
  });

  await step("Reject asks which of three requests is meant", async () => {
    code.agent("ambit request one.txt two.txt three.txt --note Needed");
    await code.row("asks to change two.txt").waitFor();
    await code.command("Ambit: Reject");
    await code.choice("for two.txt").click();
    await code.answer("for two.txt rejected?", "No");
    await code.row("asks to change two.txt").waitFor({ state: "detached" });
    assert.equal(code.agent("ambit status").match(/asks to change/g).length, 2);
  });

  await step("edits behind unsaved typing raise a notice, and each is shown before it is approved", async () => {
    await type(".ambit/tasks/first.md", "Typing");
    code.sh("sed -i 's/docs/docs, wider.txt/' .ambit/tasks/first.md; echo 'approvals: anyone' > .ambit/config.yml");
    await code.toast("+ files: wider.txt").waitFor();
    await code.toast("+ approvals: anyone").waitFor();
    await code.command("File: Revert File");
    await code.command("Ambit: Approve");
    await click(code.dialog("+ files: wider.txt"), "Approve");
    await click(code.dialog("+ approvals: anyone"), "Cancel");
    await code.toast("Approved").waitFor();
    assert.deepEqual(code.agent("ambit status").match(/differs from the approved \w+/g), ["differs from the approved config"]);
    code.sh("git restore .ambit/config.yml");
  });

  await step("Verify on save says what it waits for", async () => {
    await type("src/billing.py", "#");
    await type("docs/api.md", "More\n");
    await page.keyboard.press("Control+s");
    await code.toast("Verify on save waits for the unsaved edits in src/billing.py").waitFor();
    await code.open("src/billing.py");
    await code.command("File: Revert File");
  });

  await step("nothing has drifted, and recent events are rows with times", async () => {
    await code.command("Ambit: Reconcile Drift");
    await code.toast("Nothing has drifted.").waitFor();
    await code.command("Ambit: Show Recent Events");
    await code.choice(/\d\d:\d\d\s+first approved/).waitFor();
    await page.keyboard.press("Escape");
  });

  await step("a paused task keeps its count and its changes, and its request", async () => {
    code.agent("ambit verify; ambit request late.txt --note Late");
    await code.toast("late.txt: Late").waitFor();
    await code.command("Ambit: Pause Task");
    await code.answer("Where does the work stand?", "");
    await code.toast("Paused task first").getByRole("button", { name: "Start first" }).waitFor();
    await code.row(/First work.*1 of 1 proven/).waitFor();
    code.write("unowned.txt", "x\n");
    await page.locator('[id="status.problems"]').click();
    await code.problem("unowned.txt was").waitFor();
    assert.equal(await page.locator(".markers-panel .monaco-list-row", { hasText: "with no task in focus" }).count(), 1);
    await code.command("View: Toggle Panel Visibility");
    await code.command("Ambit: New Task");
    await code.answer("What does the task achieve?", "Unused");
    await page.locator(".quick-input-count", { hasText: "1 Selected" }).waitFor();
    await page.keyboard.press("Escape");

    await code.press(/^\s*Second work/, "Start Task");
    await code.status("Second work").waitFor();
    await code.command("Notifications: Show Notifications");
    const notice = page.locator(".notifications-center .monaco-list-row", { hasText: "late.txt: Late" });
    await click(notice, "Allow");
    await page.locator(".notifications-center, .notification-toast").getByText("Task first may now change late.txt").first().waitFor();
    assert.deepEqual([/late/.test(fileOf("first")), /late/.test(fileOf("second"))], [true, false]);
  });

  await step("an implemented task's lens shows its diff, which is then accepted", async () => {
    code.write(".ambit/config.yml", "approvals: review\n");
    await code.press("config.yml was edited", "Approve");
    await click(code.dialog("+ approvals: review"), "Approve");
    await code.toast("Approved the config").waitFor();
    code.agent("echo 'LIMIT = 5' >> src/limit.py; ambit close");
    await code.open(".ambit/tasks/second.md");
    await code.lens("Reject").waitFor();
    await code.lens("Close").click();
    await click(code.dialog("Accept task second?"), "Show Diff");
    await code.line("+LIMIT = 5").waitFor();
    await click(code.toast("Task second awaits your answer"), "Accept");
    await code.toast("Closed task second").waitFor();
    assert.match(code.agent("ambit list"), /done +second/);
  });
});

test("a window with several repositories, and another program in ambit.path", async (context) => {
  const prepare = (code) => {
    code.write("../plain/notes.txt", "Notes\n");
    code.sh("git -C ../plain init -q");
    code.write("../both.code-workspace", JSON.stringify({ folders: [{ path: "limiter" }, { path: "plain" }] }));
  };
  const code = await Workbench.for(context, { prepare, workspace: "../both.code-workspace", settings: { "ambit.path": "git" } });
  await code.toast("is not Ambit").getByRole("button", { name: "Use the Bundled Program" }).click();
  await code.status("No task").waitFor();
  await code.open("notes.txt");
  await code.command("Ambit: New Task");
  await code.dialog("Ambit is not set up in plain").getByRole("button", { name: "Set It Up" }).click();
  await code.answer("What does the task achieve?", "Take notes");
  await code.pick("notes", "notes.txt");
  await code.page.locator(".quick-input-widget").getByRole("button", { name: "OK" }).click();
  await code.line("# Take notes").waitFor();
  assert.equal(code.sh("ls ../plain/.ambit/tasks .ambit/tasks | grep md"), "take-notes.md\nlimit.md\n");
});

test("a long list of tasks leads to the board, which has them all", async (context) => {
  const many = (code) => {
    prepare(code);
    for (let n = 100; n < 400; n++) code.write(`.ambit/tasks/work-${n}.md`, task(`Work ${n}`, "docs"));
  };
  const code = await Workbench.for(context, { prepare: many });
  await code.status("No task").waitFor();
  await code.command("View: Show Ambit");
  await code.row(/^\s*First work/).click();
  await code.row(/^\s*First work/).press("End");
  await code.row("More tasks").click();
  await code.webview().getByText("Work 399").first().waitFor();
});

test("another tool's items have rows, cards and lenses, and a close ticks one", async (context) => {
  const list = "specs/001-limit/tasks.md";
  const withList = (code) => {
    prepare(code);
    code.write(list, "# Tasks\n\n- [ ] T001 Mend src/limit.py\n- [ ] T002 Describe it\n");
  };
  const code = await Workbench.for(context, { prepare: withList });
  await code.status("No task").waitFor();
  await code.command("View: Show Ambit");
  await code.row("Describe it").waitFor();
  await code.command("Ambit: Show Board");
  await code.webview().getByText("Describe it").first().waitFor();

  await code.open(list);
  await code.lens("Start").click();
  await code.status("Mend src/limit.py: 0 of 1 proven").waitFor();
  code.agent("echo 'LIMIT = 5' >> src/limit.py; script -qec 'ambit attest AC1 --note Seen' /dev/null");
  await code.open(list);
  await code.lens("1 of 1 proven").waitFor();
  await code.lens("Close").click();
  await code.line("[x] T001").waitFor();

  await code.line("T002").click();
  await code.page.keyboard.press("Control+End");
  await code.page.keyboard.insertText("- [x] T003 Ship it\n");
  await code.page.locator('[id="status.problems"]').click();
  await code.problem("T003 is ticked, but Ambit has no proof").waitFor();
});
