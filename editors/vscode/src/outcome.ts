/** Tells the user how a command ended. Each reason for a refusal is a link to its place. */

import * as vscode from "vscode";
import type { Command } from "vscode-languageclient/node";
import type { Outcome, Problem } from "./protocol";

/** A notification is cut off at 1,000 characters, links included. */
const MESSAGE_LENGTH = 900;
const REASON_LENGTH = 64;
/** A notification with no button shows only about this much. */
const LINE_LENGTH = 50;

interface Button extends vscode.MessageItem {
  press(): unknown;
}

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

export async function showOutcome(outcome: Outcome, runs: vscode.OutputChannel): Promise<void> {
  const problems = outcome.problems.filter((problem, index, all) => problem.message !== all[index - 1]?.message);
  const [first] = problems;
  const buttons = (outcome.buttons ?? []).map(buttonFor);
  if (!first || first.code === "cancelled") {
    return showCalmly(outcome, first?.message ?? outcome.message, buttons);
  }
  if (first.path && buttons.length < 2) {
    buttons.push({ title: "Show Problems", press: () => vscode.commands.executeCommand("workbench.actions.view.problems") });
    buttons.push({ title: "Show Output", press: () => runs.show(true) });
  }
  const message = refusal(outcome, problems);
  if (buttons.length === 0 && message.length > LINE_LENGTH) {
    buttons.push(showAll("Show All", first.message, [...problems.slice(1).map((problem) => problem.message), first.hint].join("\n")));
  }
  await (await vscode.window.showWarningMessage(message, ...buttons))?.press();
}

/** A dialog keeps the lines of a diff apart, and stays until it is answered. */
export async function confirm(question: string, choices: vscode.MessageItem[]): Promise<vscode.MessageItem | null> {
  const [message = "", ...detail] = question.split("\n");
  return (await vscode.window.showWarningMessage(message, { modal: true, detail: detail.join("\n") }, ...choices)) ?? null;
}

export async function announce(message: string, choices: Command[]): Promise<void> {
  await (await vscode.window.showWarningMessage(message, ...choices.map(buttonFor)))?.press();
}

export async function run(command: Command | undefined): Promise<unknown> {
  return command && vscode.commands.executeCommand(command.command, command.arguments?.[0]);
}

function buttonFor(command: Command): Button {
  return { title: command.title, press: () => run(command) };
}

/** A message would run the lines together, and a dialog keeps them apart. */
function showAll(title: string, heading: string, detail: string): Button {
  return { title, press: () => vscode.window.showInformationMessage(plain(heading), { modal: true, detail }) };
}

async function showCalmly({ root, summary, revert }: Outcome, message: string, buttons: Button[]): Promise<void> {
  const [heading = "", ...detail] = message.split("\n");
  if (summary) {
    buttons.unshift(showAll("Show Summary", heading, summary));
  }
  if (revert !== undefined) {
    buttons.push(buttonFor({ title: "Undo", command: "ambit.revert", arguments: [{ root, undo: true, revert, path: "" }] }));
  }
  if (buttons.length === 0 && message.length > LINE_LENGTH) {
    buttons.push(showAll("Show All", heading, detail.join("\n")));
  }
  if (message) {
    await (await vscode.window.showInformationMessage(plain(message), ...buttons))?.press();
  }
}

/** One problem is told with its hint. Of several, as many are listed as there is room for. */
function refusal({ root, message: opening }: Outcome, problems: Problem[]): string {
  let message = plain(opening);
  for (const [index, problem] of problems.entries()) {
    const [cause = ""] = problem.message.split("\n");
    const reason =
      problems.length > 1 ? ` • ${link(root, problem, shortened(cause))}` : ` ${link(root, problem, cause)} ${plain(problem.hint ?? "")}`;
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
function link(root: string | undefined, problem: Problem, text: string): string {
  if (!root || !problem.path) {
    return plain(problem.message);
  }
  const index = places.push({ uri: vscode.Uri.joinPath(vscode.Uri.parse(root), problem.path), line: problem.line ?? 1 }) - 1;
  return `[${text.replaceAll("[", "⟦").replaceAll("]", "⟧")}](command:ambit.reveal?${index})`;
}

/** VS Code turns `[text](command:…)` in a message into a link that runs the command. */
function plain(text: string): string {
  return text.replaceAll("](", "] (");
}
