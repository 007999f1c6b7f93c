/** Starts the server for every file type, and connects it to the views and the prompts. */

import * as vscode from "vscode";
import { LanguageClient, ShowMessageRequest, type ShowMessageRequestParams, State, type StaticFeature } from "vscode-languageclient/node";
import { showBadges } from "./badges";
import { offerBoard } from "./board";
import { executeOnServer, registerOwnCommands } from "./commands";
import { provideBases } from "./diff";
import { showInbox } from "./inbox";
import { Model } from "./model";
import { announce, confirm, registerReveal } from "./outcome";
import { withProgram } from "./program";
import { askForWords, pickIndex } from "./prompts";
import { announcement, askForText, pickRow, runOutput, saveDocuments, somethingChanged, statusChanged } from "./protocol";
import { offerReport } from "./report";
import { showSideBar } from "./sideBar";
import { showStatusBar } from "./statusBar";

let running: LanguageClient | undefined;

export async function activate(context: vscode.ExtensionContext): Promise<void> {
  await withProgram(context, (program) => start(context, program));
}

export async function deactivate(): Promise<void> {
  await running?.stop();
}

async function start(context: vscode.ExtensionContext, program: string): Promise<void> {
  const runs = vscode.window.createOutputChannel("Ambit");
  const client = new LanguageClient(
    "ambit",
    "Ambit Server",
    { command: program, args: ["lsp"] },
    {
      documentSelector: [{ scheme: "file" }],
      initializationOptions: () => ({ verifyOnSave: vscode.workspace.getConfiguration("ambit").get("verifyOnSave") }),
      synchronize: { configurationSection: "ambit" },
      middleware: { executeCommand: executeOnServer(() => model, runs) },
    },
  );
  const model: Model = new Model(client);
  running = client;
  client.registerFeature(ambitCapabilities);
  context.subscriptions.push(
    model,
    runs,
    showStatusBar(model),
    showInbox(model),
    showSideBar(model),
    showBadges(model),
    provideBases(model),
    offerBoard(model, context),
    offerReport(client, context),
    registerReveal(),
    registerOwnCommands(model),
    vscode.commands.registerCommand("ambit.output", () => runs.show(true)),
    client.onNotification(statusChanged, (status) => model.set(status)),
    client.onNotification(somethingChanged, () => model.refresh()),
    client.onNotification(runOutput, ({ text }) => runs.appendLine(text)),
    client.onNotification(announcement, ({ message, choices }) => void announce(message, choices)),
    client.onRequest(ShowMessageRequest.method, ({ message, actions }: ShowMessageRequestParams) => confirm(message, actions ?? [])),
    client.onRequest(askForText, async ({ question }) => (await askForWords(question)) ?? null),
    client.onRequest(pickRow, pickIndex),
    client.onRequest(saveDocuments, ({ uris }) => save(uris)),
    client.onDidChangeState(({ newState }) => {
      if (newState === State.Stopped) {
        model.clear();
      }
    }),
  );
  await client.start();
}

const ambitCapabilities: StaticFeature = {
  fillClientCapabilities(capabilities) {
    capabilities.experimental = { ambit: { status: true, save: true, views: true, prompts: true } };
  },
  initialize() {},
  getState: () => ({ kind: "static" }),
  clear() {},
};

async function save(uris: string[]): Promise<boolean> {
  const saved = await Promise.all(uris.map(async (uri) => vscode.workspace.save(vscode.Uri.parse(uri))));
  return saved.every(Boolean);
}
