// Real VS Code for tests: code-server with the packaged extension, in Chromium, on a scratch repository.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import readline from "node:readline";
import { chromium, errors } from "playwright-core";

export const PROJECT = path.resolve(import.meta.dirname, "../..");
const CODE_SERVER = path.join(PROJECT, ".tools/code-server");
const PATIENCE_MS = Number(process.env.PATIENCE_MS ?? 90_000);
const SETTINGS = {
  "workbench.startupEditor": "none",
  "window.autoDetectColorScheme": true,
  "window.commandCenter": false,
  "workbench.tips.enabled": false,
  "workbench.enableExperiments": false,
  "workbench.editor.enablePreviewFromQuickOpen": false,
  "workbench.secondarySideBar.defaultVisibility": "hidden",
  "telemetry.telemetryLevel": "off",
  "extensions.autoCheckUpdates": false,
  "extensions.autoUpdate": false,
  "extensions.ignoreRecommendations": true,
  "chat.disableAIFeatures": true,
  "git.enabled": false,
  "editor.minimap.enabled": false,
  "json.schemaDownload.enable": false,
  "npm.fetchOnlinePackageInfo": false,
  "files.autoSave": "off",
};

export class Workbench {
  scratch = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), "ambit-vscode-")));
  root = path.join(this.scratch, "limiter");
  // Ambit is not on PATH: the extension brings its own.
  env = {
    PATH: process.env.PATH.split(":").filter((dir) => !fs.existsSync(`${dir}/ambit`)).join(":"),
    HOME: this.scratch,
    LANG: "C.UTF-8",
    GIT_CONFIG_NOSYSTEM: "1",
    EXTENSIONS_GALLERY: "{}",
  };

  /** Starts one for a test, and stops it afterwards. */
  static async for(context, options = {}) {
    const code = new Workbench();
    context.after(async () => {
      await code.photographAsItIs(`last ${context.name}`).catch(() => {});
      await code.stop();
    });
    await code.start(options);
    return code;
  }

  async start({ prepare, settings, workspace, isTrusted = true }) {
    fs.cpSync(path.join(PROJECT, "fixtures/pytest-limit"), this.root, { recursive: true });
    prepare?.(this);
    this.sh("git config --global user.name Tester && git config --global user.email tester@example.com");
    this.sh("git init -q -b main && git add -A && git commit -qm first");
    this.write("../user/User/settings.json", JSON.stringify(SETTINGS));
    this.write("../user/Machine/settings.json", JSON.stringify(settings ?? {}));
    // Extensions get the environment of a login shell, whose system profile may reset PATH.
    this.write("../.profile", `export PATH='${this.env.PATH}'\n`);

    // Its launcher would take `node` from PATH, and extensions only start on its own.
    const node = path.join(CODE_SERVER, "bin/node");
    const args = [path.join(CODE_SERVER, "share/code-server/out/node/entry.js")];
    args.push("--user-data-dir", path.join(this.scratch, "user"), "--extensions-dir", path.join(this.scratch, "extensions"));
    execFileSync(node, [...args, "--install-extension", path.join(PROJECT, "editors/vscode/ambit.vsix")], { env: this.env });
    args.push("--bind-addr", "127.0.0.1:0", "--auth", "none", "--disable-telemetry", "--disable-update-check");
    args.push("--disable-getting-started-override", "--disable-proxy", ...(isTrusted ? ["--disable-workspace-trust"] : []));
    this.server = spawn(node, args, { env: this.env, detached: true, stdio: ["ignore", "pipe", "ignore"] });
    const address = await new Promise((resolve, reject) => {
      this.server.on("exit", () => reject(new Error("code-server ended")));
      readline.createInterface(this.server.stdout).on("line", (line) => {
        const found = line.match(/HTTP server listening on (\S+)/);
        if (found) resolve(found[1]);
      });
    });

    this.browser = await chromium.launch({
      executablePath: process.env.CHROMIUM,
      env: this.env,
      args: [
        ...["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update", "--disable-sync"],
        "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
      ],
    });
    this.page = await this.browser.newPage({ colorScheme: "dark", viewport: { width: 1400, height: 850 } });
    this.page.setDefaultTimeout(PATIENCE_MS);
    const opened = workspace ? `workspace=${encodeURIComponent(path.join(this.root, workspace))}` : `folder=${encodeURIComponent(this.root)}`;
    await this.page.goto(`${address}?${opened}`);
  }

  async stop() {
    await this.browser?.close();
    if (this.server?.exitCode === null) {
      process.kill(-this.server.pid, "SIGKILL");
      await once(this.server, "exit");
    }
    fs.rmSync(this.scratch, { recursive: true, force: true, maxRetries: 5 });
  }

  sh(script) {
    return execFileSync("sh", ["-ec", script], { cwd: this.root, env: this.env, encoding: "utf8", stdio: "pipe" });
  }

  write(file, text) {
    fs.mkdirSync(path.dirname(path.join(this.root, file)), { recursive: true });
    fs.writeFileSync(path.join(this.root, file), text);
  }

  /** Types into the open quick input, and picks the row that has `row`. */
  async pick(typed, row) {
    await this.page.locator(".quick-input-box input").fill(typed);
    await this.page.locator(".quick-input-list .monaco-list-row", { hasText: row }).first().click();
  }

  async command(title) {
    await this.page.keyboard.press("F1");
    await this.pick(`>${title}`, title);
  }

  async open(file) {
    await this.page.keyboard.press("F1");
    await this.pick(file, path.basename(file));
    await this.page.locator(".editor-group-container.active .tab.active", { hasText: path.basename(file) }).waitFor();
  }

  /** Answers an input box. */
  async answer(prompt, text) {
    await this.page.locator(".quick-input-message", { hasText: prompt }).waitFor();
    await this.page.locator(".quick-input-box input").fill(text);
    await this.page.keyboard.press("Enter");
  }

  dialog(text) {
    return this.page.locator(".monaco-dialog-box", { hasText: text });
  }

  /** A row of the open quick pick. */
  choice(text) {
    return this.page.locator(".quick-input-list .monaco-list-row", { hasText: text }).first();
  }

  tabs(text) {
    return this.page.locator(".tab", { hasText: text });
  }

  /** Runs a script that has the program on its PATH, as an agent would. */
  agent(script) {
    return this.sh(`PATH="${PROJECT}/target/debug:$PATH"; ${script}`);
  }

  async clearNotifications() {
    await this.command("Notifications: Clear All Notifications");
  }

  /** One part of a story, which begins with no notification on the screen. */
  step(context, name, body) {
    return context.test(name, async () => {
      await this.clearNotifications();
      await body().finally(() => this.photographAsItIs(`last ${name}`));
    });
  }

  lens(text) {
    return this.page.locator(".codelens-decoration a:visible", { hasText: text }).first();
  }

  line(text) {
    return this.page.locator(".editor-group-container.active .view-line", { hasText: text }).first();
  }

  status(text) {
    return this.page.locator(".statusbar-item", { hasText: text });
  }

  toast(text) {
    return this.page.locator(".notification-toast", { hasText: text }).first();
  }

  problem(text) {
    return this.page.locator(".markers-panel .monaco-list-row", { hasText: text }).first();
  }

  row(text) {
    return this.page.locator(".sidebar .monaco-list-row", { hasText: text }).first();
  }

  /**
   * Clicks a button that shows only while the pointer is on a row. The side bar may lay itself out again and move the
   * row from under the pointer, so the pointer follows it, as a person's would.
   */
  async press(text, name, holder = this.row(text)) {
    const deadline = Date.now() + PATIENCE_MS;
    for (;;) {
      await this.row(text).hover();
      try {
        return await holder.getByRole("button", { name }).click({ timeout: 5000 });
      } catch (error) {
        if (!(error instanceof errors.TimeoutError) || Date.now() > deadline) throw error;
      }
    }
  }

  /** Points at a line until its hover has `text`. The editor may close a hover as it draws the lines again. */
  async hover(line, text) {
    const deadline = Date.now() + PATIENCE_MS;
    for (;;) {
      await this.page.mouse.move(0, 0);
      await this.line(line).hover({ position: { x: 90, y: 8 } });
      try {
        return await this.page.locator(".monaco-hover", { hasText: text }).waitFor({ timeout: 5000 });
      } catch (error) {
        if (!(error instanceof errors.TimeoutError) || Date.now() > deadline) throw error;
      }
    }
  }

  webview() {
    return this.page.frameLocator("iframe.webview.ready:visible").frameLocator("#active-frame");
  }

  /** The process ids of the servers that this editor started. */
  servers() {
    const isOurs = (id) => commandLineOf(id).match(new RegExp(`^${this.scratch}/.*/ambit.lsp`));
    return fs.readdirSync("/proc").filter((id) => /^\d+$/.test(id) && isOurs(id)).map(Number);
  }

  /** With SCREENSHOTS set to a folder, keeps pictures of the window there, dark and light. */
  async photograph(name) {
    for (const theme of process.env.SCREENSHOTS ? ["light", "dark"] : []) {
      await this.page.emulateMedia({ colorScheme: theme });
      await this.page.locator(`.monaco-workbench.${theme === "dark" ? "vs-dark" : "vs"}`).waitFor();
      await this.photographAsItIs(`${name}-${theme}`);
    }
  }

  async photographAsItIs(name) {
    if (process.env.SCREENSHOTS) {
      await this.page.screenshot({ path: path.join(process.env.SCREENSHOTS, `${name}.png`), animations: "disabled" });
    }
  }
}

/** A process may end between being listed and being read, and then it has no command line. */
function commandLineOf(id) {
  try {
    return fs.readFileSync(`/proc/${id}/cmdline`, "utf8");
  } catch {
    return "";
  }
}
