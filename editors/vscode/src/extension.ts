/** Starts the server for every file type, and connects it to the status bar and the prompts. */

import { execFile } from "node:child_process";
import { promisify } from "node:util";
import * as vscode from "vscode";
import { LanguageClient, State, type StaticFeature } from "vscode-languageclient/node";
import { complete } from "./prompts";
import { type Argument, saveDocuments, statusChanged } from "./protocol";
import { showStatusBar } from "./statusBar";
import { Statuses } from "./statuses";

let client: LanguageClient | undefined;

export async function activate(context: vscode.ExtensionContext): Promise<void> {
  const program = vscode.workspace.getConfiguration("ambit").get("path", "ambit");
  try {
    await promisify(execFile)(program, ["--version"]);
  } catch {
    await explainMissing(context, program);
    return;
  }
  const statuses = new Statuses();
  const started: LanguageClient = new LanguageClient(
    "ambit",
    "Ambit",
    { command: program, args: ["lsp"] },
    {
      documentSelector: [{ scheme: "file" }],
      middleware: {
        executeCommand: async (command, [given], next): Promise<unknown> => {
          const argument = await complete(started, statuses.current(), command, (given ?? {}) as Argument);
          return argument && next(command, [argument]);
        },
      },
    },
  );
  client = started;
  started.registerFeature(ambitCapabilities);
  context.subscriptions.push(
    statuses,
    showStatusBar(statuses),
    started.onNotification(statusChanged, (status) => statuses.set(status)),
    started.onRequest(saveDocuments, ({ uris }) => save(uris)),
    started.onDidChangeState(({ newState }) => newState === State.Stopped && statuses.clear()),
  );
  await started.start();
}

export async function deactivate(): Promise<void> {
  await client?.stop();
}

const ambitCapabilities: StaticFeature = {
  fillClientCapabilities(capabilities) {
    capabilities.experimental = { ambit: { status: true, save: true } };
  },
  initialize() {},
  getState: () => ({ kind: "static" }),
  clear() {},
};

async function save(uris: string[]): Promise<boolean> {
  const saved = await Promise.all(uris.map(async (uri) => vscode.workspace.save(vscode.Uri.parse(uri))));
  return saved.every(Boolean);
}

/** Says so now in a repository that uses Ambit, and otherwise only when a command is tried. */
async function explainMissing(context: vscode.ExtensionContext, program: string): Promise<void> {
  const explain = (): void =>
    void vscode.window.showErrorMessage(
      `Ambit's program “${program}” could not be run. Install it with “cargo install --locked --path .” in Ambit's ` +
        "source folder, or give its path in the setting ambit.path. Then reload the window.",
    );
  const manifest = context.extension.packageJSON as { contributes: { commands: { command: string }[] } };
  for (const { command } of manifest.contributes.commands) {
    context.subscriptions.push(vscode.commands.registerCommand(command, explain));
  }
  if ((await vscode.workspace.findFiles(".ambit/config.yml", null, 1)).length > 0) {
    explain();
  }
}
