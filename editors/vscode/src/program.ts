/** Finds the `ambit` program, or says how to get it. */

import { execFile } from "node:child_process";
import { existsSync } from "node:fs";
import * as path from "node:path";
import { promisify } from "node:util";
import * as vscode from "vscode";

/** The one in the settings, or the one that comes with the extension, or the one on PATH. */
export async function findProgram(context: vscode.ExtensionContext): Promise<string | undefined> {
  const bundled = context.asAbsolutePath(process.platform === "win32" ? "bin/ambit.exe" : "bin/ambit");
  const program = vscode.workspace.getConfiguration("ambit").get("path", "") || (existsSync(bundled) ? bundled : "ambit");
  try {
    await promisify(execFile)(program, ["--version"]);
  } catch {
    await explainMissing(context, program);
    return undefined;
  }
  // So that the commands that Ambit's hints suggest work in the editor's terminals.
  context.environmentVariableCollection.clear();
  if (path.isAbsolute(program)) {
    context.environmentVariableCollection.append("PATH", path.delimiter + path.dirname(program));
  }
  return program;
}

/** Says so now in a repository that uses Ambit, and otherwise only when a command is tried. */
async function explainMissing(context: vscode.ExtensionContext, program: string): Promise<void> {
  const explain = async (): Promise<void> => {
    const message =
      `Ambit's program “${program}” could not be run. Install it with “cargo install --locked --path .” in Ambit's ` +
      "source folder, or give its path in the setting ambit.path. Then reload the window.";
    if (await vscode.window.showErrorMessage(message, "Open Setting")) {
      await vscode.commands.executeCommand("workbench.action.openSettings", "ambit.path");
    }
  };
  const manifest = context.extension.packageJSON as { contributes: { commands: { command: string }[] } };
  for (const { command } of manifest.contributes.commands) {
    context.subscriptions.push(vscode.commands.registerCommand(command, explain));
  }
  if ((await vscode.workspace.findFiles(".ambit/config.yml", null, 1)).length > 0) {
    void explain();
  }
}
