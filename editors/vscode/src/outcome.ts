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
    if (place) {
      await vscode.commands.executeCommand("vscode.open", place.uri, at(place.line));
    }
  });
}

export function at(line: number): vscode.TextDocumentShowOptions {
  return { selection: new vscode.Range(line - 1, 0, line - 1, 0) };
}

export async function showOutcome(model: Model, outcome: Outcome, runs: vscode.OutputChannel): Promise<void> {
  const problems = outcome.problems.filter((problem, index, all) => problem.message !== all[index - 1]?.message);
  const [first] = problems;
  if (!first || first.code === "cancelled") {
    return outcome.summary ? offerSummary(outcome.message, outcome.summary) : showCalmly(model, first?.message ?? outcome.message, outcome.revert);
  }
  const buttons = first.path ? ["Show Problems", "Show Output"] : [];
  const choice = await vscode.window.showWarningMessage(refusal(model, outcome.message, problems), ...buttons);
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
  if (chosen) {
    await vscode.commands.executeCommand(chosen.command, chosen.arguments?.[0]);
  }
}

/** A message would run the summary's lines together, and a dialog keeps them apart. */
async function offerSummary(message: string, summary: string): Promise<void> {
  if (await vscode.window.showInformationMessage(plain(message), "Show Summary")) {
    await vscode.window.showInformationMessage(plain(message.split("\n")[0] ?? ""), { modal: true, detail: summary });
  }
}

/** `revert` is the number of a revert that the command made, which the message then offers to undo. */
async function showCalmly(model: Model, message: string, revert: number | undefined): Promise<void> {
  const root = model.status?.root;
  const buttons = revert === undefined ? [] : ["Undo"];
  if (await vscode.window.showInformationMessage(plain(message), ...buttons)) {
    await vscode.commands.executeCommand("ambit.revert", { root, undo: true, revert, path: "" });
  }
}

/** One problem is told with its hint. Of several, as many are listed as there is room for. */
function refusal(model: Model, opening: string, problems: Problem[]): string {
  let message = plain(opening);
  for (const [index, problem] of problems.entries()) {
    const [cause = ""] = problem.message.split("\n");
    const reason =
      problems.length > 1 ? ` • ${link(model, problem, shortened(cause))}` : ` ${link(model, problem, cause)} ${plain(problem.hint ?? "")}`;
    if (index > 0 && message.length + reason.length > MESSAGE_LENGTH) {
      message += ` • and ${problems.length - index} more`;
      break;
    }
    message += reason;
  }
  return message.trim();
}

function shortened(cause: string): string {
  return cause.length > REASON_LENGTH ? `${cause.slice(0, REASON_LENGTH - 1)}…` : cause;
}

/** A problem that has no place to link to is told in full. */
function link(model: Model, problem: Problem, text: string): string {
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
