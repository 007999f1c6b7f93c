/** Tells the user how a command ended. Each reason for a refusal is a link to its place. */

import * as vscode from "vscode";
import type { Command } from "vscode-languageclient/node";
import type { Model } from "./model";
import type { Outcome, Problem } from "./protocol";

/** A notification is cut off at 1,000 characters, links included. */
const MESSAGE_LENGTH = 900;
const REASON_LENGTH = 64;

/** The places of the links shown so far. A link holds only its number. */
const places: { uri: vscode.Uri; line: number }[] = [];

export function registerReveal(): vscode.Disposable {
  return vscode.commands.registerCommand("ambit.reveal", async (index: number) => {
    const place = places[index];
    await (place && vscode.commands.executeCommand("vscode.open", place.uri, at(place.line)));
  });
}

export function at(line: number): vscode.TextDocumentShowOptions {
  return { selection: new vscode.Range(line - 1, 0, line - 1, 0) };
}

export async function showOutcome(model: Model, outcome: Outcome, runs: vscode.OutputChannel): Promise<void> {
  const problems = outcome.problems.filter((problem, index, all) => problem.message !== all[index - 1]?.message);
  const [first] = problems;
  if (!first || first.code === "cancelled") {
    const said = plain(first?.message ?? outcome.message);
    const { revert } = outcome;
    const root = model.status?.root;
    const undo = await vscode.window.showInformationMessage(said, ...(revert === undefined ? [] : ["Undo"]));
    await (undo && vscode.commands.executeCommand("ambit.revert", { root, undo: true, revert, path: "" }));
    return;
  }
  let message = plain(outcome.message);
  for (const [index, problem] of problems.entries()) {
    const reason = problems.length > 1 ? ` • ${link(model, problem, true)}` : ` ${link(model, problem, false)} ${plain(problem.hint ?? "")}`;
    if (index > 0 && message.length + reason.length > MESSAGE_LENGTH) {
      message += ` • and ${problems.length - index} more`;
      break;
    }
    message += reason;
  }
  const choice = await vscode.window.showWarningMessage(message.trim(), ...(first.path ? ["Show Problems", "Show Output"] : []));
  if (choice === "Show Output") {
    runs.show(true);
  } else if (choice) {
    await vscode.commands.executeCommand("workbench.actions.view.problems");
  }
}

/** A dialog keeps the lines of a diff apart, and stays until it is answered. */
export async function confirm(question: string, choices: vscode.MessageItem[]): Promise<vscode.MessageItem | null> {
  const [message = "", ...detail] = question.split("\n");
  return (await vscode.window.showWarningMessage(message, { modal: true, detail: detail.join("\n") }, ...choices)) ?? null;
}

export function showReport(html: string): void {
  vscode.window.createWebviewPanel("ambit.report", "Ambit Report", vscode.ViewColumn.Active, { localResourceRoots: [] }).webview.html = html;
}

/** Each choice is a button with its title's first word. */
export async function announce(message: string, choices: Command[]): Promise<void> {
  const buttons = choices.map((choice) => ({ ...choice, title: choice.title.split(" ")[0] ?? "" }));
  const chosen = await vscode.window.showWarningMessage(message, ...buttons);
  await (chosen && vscode.commands.executeCommand(chosen.command, chosen.arguments?.[0]));
}

function link(model: Model, problem: Problem, isShort: boolean): string {
  const [line = ""] = problem.message.split("\n");
  const text = isShort && line.length > REASON_LENGTH ? `${line.slice(0, REASON_LENGTH - 1)}…` : line;
  if (!problem.path) {
    return plain(problem.message);
  }
  const index = places.push({ uri: model.uri(problem.path), line: problem.line ?? 1 }) - 1;
  return `[${text.replaceAll("[", "⟦").replaceAll("]", "⟧")}](command:ambit.reveal?${index})`;
}

/** VS Code turns `[text](command:…)` in a message into a link that runs the command. */
function plain(text: string): string {
  return text.replaceAll("](", "] (");
}
