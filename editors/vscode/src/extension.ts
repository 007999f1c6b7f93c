/** Starts the server for every file type, and connects it to the views and the prompts. */

import * as vscode from "vscode";
import { LanguageClient, ShowMessageRequest, type ShowMessageRequestParams, State, type StaticFeature } from "vscode-languageclient/node";
import { showBadges } from "./badges";
import { offerBoard } from "./board";
import { provideBases, showDiff } from "./diff";
import { Model } from "./model";
import { announce, confirm, registerReveal, showOutcome, showReport } from "./outcome";
import { findProgram } from "./program";
import { complete } from "./prompts";
import { type Outcome, announcement, reportPage, runOutput, saveDocuments, somethingChanged, statusChanged } from "./protocol";
import { showSideBar } from "./sideBar";
import { showStatusBar } from "./statusBar";

let running: LanguageClient | undefined;

export async function activate(context: vscode.ExtensionContext): Promise<void> {
  const program = await findProgram(context);
  if (!program) {
    return;
  }
  const execute = async (command: string, [given]: unknown[], next: (command: string, args: unknown[]) => unknown): Promise<unknown> => {
    const argument = await complete(model, command, given);
    if (!argument) {
      return undefined;
    }
    // VS Code has a better view of a diff than the file that the server would open.
    if (command === "ambit.diff") {
      return showDiff(model, argument);
    }
    const outcome = (await next(command, [argument])) as Outcome;
    void showOutcome(model, outcome, runs);
    return outcome;
  };
  const client = new LanguageClient(
    "ambit",
    "Ambit Server",
    { command: program, args: ["lsp"] },
    {
      documentSelector: [{ scheme: "file" }],
      initializationOptions: () => ({ verifyOnSave: vscode.workspace.getConfiguration("ambit").get("verifyOnSave") }),
      synchronize: { configurationSection: "ambit" },
      middleware: { executeCommand: execute },
    },
  );
  const model: Model = new Model(client);
  const runs = vscode.window.createOutputChannel("Ambit");
  running = client;
  client.registerFeature(ambitCapabilities);
  context.subscriptions.push(
    model,
    runs,
    showStatusBar(model),
    showSideBar(model),
    showBadges(model),
    provideBases(model),
    offerBoard(model, context.extensionUri),
    registerReveal(),
    vscode.commands.registerCommand("ambit.output", () => runs.show(true)),
    client.onNotification(statusChanged, (status) => model.set(status)),
    client.onNotification(somethingChanged, () => model.refresh()),
    client.onNotification(runOutput, ({ text }) => runs.appendLine(text)),
    client.onNotification(announcement, ({ message, choices }) => void announce(message, choices)),
    vscode.commands.registerCommand("ambit.undoRevert", () => vscode.commands.executeCommand("ambit.revert", { undo: true, path: "" })),
    vscode.commands.registerCommand("ambit.closePhase", async (source: unknown) => {
      const argument = await complete(model, "ambit.closePhase", source);
      if (argument) {
        await vscode.commands.executeCommand("ambit.close", argument);
      }
    }),
    client.onNotification(reportPage, ({ html }) => showReport(html)),
    client.onRequest(ShowMessageRequest.method, ({ message, actions }: ShowMessageRequestParams) => confirm(message, actions ?? [])),
    client.onRequest(saveDocuments, ({ uris }) => save(uris)),
    client.onDidChangeState(({ newState }) => {
      if (newState === State.Stopped) {
        model.clear();
      }
    }),
  );
  await client.start();
}

export async function deactivate(): Promise<void> {
  await running?.stop();
}

const ambitCapabilities: StaticFeature = {
  fillClientCapabilities(capabilities) {
    capabilities.experimental = { ambit: { status: true, save: true, views: true } };
  },
  initialize() {},
  getState: () => ({ kind: "static" }),
  clear() {},
};

async function save(uris: string[]): Promise<boolean> {
  const saved = await Promise.all(uris.map(async (uri) => vscode.workspace.save(vscode.Uri.parse(uri))));
  return saved.every(Boolean);
}
