/** Finds the `ambit` program, or says how to get it. */

import { execFile } from "node:child_process";
import { existsSync } from "node:fs";
import * as path from "node:path";
import { promisify } from "node:util";
import * as vscode from "vscode";

const ANSWER_MS = 10_000;

type Start = (program: string) => Promise<void>;

/** Starts with the program in the settings, or the one that comes with the extension, or the one on PATH. */
export async function withProgram(context: vscode.ExtensionContext, start: Start): Promise<void> {
  const bundled = context.asAbsolutePath(process.platform === "win32" ? "bin/ambit.exe" : "bin/ambit");
  const configured = vscode.workspace.getConfiguration("ambit").get("path", "");
  const program = configured || (existsSync(bundled) ? bundled : "ambit");
  const fault = await faultOf(program);
  if (fault) {
    const canFallBack = configured !== "" && !(await faultOf(bundled));
    return explainMissing(context, `“${program}” ${fault}.`, canFallBack ? () => withProgram(context, start) : undefined);
  }
  // So that the commands that Ambit's hints suggest work in the editor's terminals.
  context.environmentVariableCollection.clear();
  if (path.isAbsolute(program)) {
    context.environmentVariableCollection.append("PATH", path.delimiter + path.dirname(program));
  }
  await start(program);
}

async function faultOf(program: string): Promise<string | undefined> {
  try {
    const { stdout } = await promisify(execFile)(program, ["--version"], { timeout: ANSWER_MS });
    return stdout.startsWith("ambit ") ? undefined : "is not Ambit";
  } catch {
    return "could not be run";
  }
}

/**
 * Says so now in a repository that uses Ambit, and otherwise only when a command is tried.
 * `tryAgain` is given if the extension's own program would do.
 */
async function explainMissing(context: vscode.ExtensionContext, fault: string, tryAgain?: () => Promise<void>): Promise<void> {
  const advice = tryAgain
    ? "The setting ambit.path names it, in place of the one that comes with the extension."
    : "Install Ambit, or give its path in the setting ambit.path. Then reload the window.";
  const buttons = tryAgain ? ["Use the Bundled Program", "Open Setting"] : ["Open Setting"];
  const explain = async (): Promise<void> => {
    const choice = await vscode.window.showErrorMessage(`The program ${fault} ${advice}`, ...buttons);
    if (choice === "Open Setting") {
      // In a remote window, a machine's setting is on a page of its own.
      const page = vscode.env.remoteName ? "openRemoteSettings" : "openSettings";
      await vscode.commands.executeCommand(`workbench.action.${page}`, { query: "ambit.path" });
    } else if (choice && standIns.length > 0) {
      vscode.Disposable.from(...standIns.splice(0)).dispose();
      await vscode.workspace.getConfiguration("ambit").update("path", undefined, vscode.ConfigurationTarget.Global);
      await tryAgain?.();
    }
  };
  const manifest = context.extension.packageJSON as { contributes: { commands: { command: string }[] } };
  const standIns = manifest.contributes.commands.map(({ command }) => vscode.commands.registerCommand(command, explain));
  context.subscriptions.push(...standIns);
  if ((await vscode.workspace.findFiles(".ambit/config.yml", null, 1)).length > 0) {
    void explain();
  }
}
