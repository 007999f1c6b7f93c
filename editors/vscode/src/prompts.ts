/** Asks the user for whatever a command's argument still lacks. The server decides all the rest. */

import * as vscode from "vscode";
import type { LanguageClient } from "vscode-languageclient/node";
import { type Argument, type Status, type Task, listTasks } from "./protocol";
import { withoutIcons } from "./statusBar";

/** The whole argument, or nothing when the user backs out. */
export async function complete(
  client: LanguageClient,
  status: Status | undefined,
  command: string,
  given: Argument,
): Promise<Argument | undefined> {
  const active = vscode.window.activeTextEditor?.document.uri;
  const file = active?.scheme === "file" ? active.fsPath : undefined;
  const root = given.root ?? (command === "ambit.init" ? file : (status?.root ?? file));
  const pickTask = async (placeHolder: string, fits: (task: Task) => boolean): Promise<string | undefined> => {
    const { tasks } = await client.sendRequest(listTasks, { root });
    const choices = tasks.filter(fits).map((task) => ({ id: task.id, text: task.title, state: task.state }));
    return pick(placeHolder, choices, "There is no such task. Draft one with “Ambit: New Task”.");
  };
  const isOpen = (task: Task): boolean => task.state !== "done" && task.state !== "dropped";
  const manual = status?.task?.criteria.filter((criterion) => criterion.manual) ?? [];
  const activeFile = (): Promise<string | undefined> => (file ? Promise.resolve(file) : tell("Open the file first."));

  const questions: Record<string, Partial<Record<keyof Argument, () => Promise<string | undefined>>>> = {
    "ambit.new": { title: () => ask("What does the task achieve?") },
    "ambit.start": { task: () => pickTask("The task to start", isOpen) },
    "ambit.reopen": { task: () => pickTask("The task to reopen", (task) => !isOpen(task)) },
    "ambit.drop": { task: () => pickTask("The task to drop", isOpen), note: () => ask("Why is it dropped?") },
    "ambit.attest": {
      criterion: () => pick("The criterion that you checked", manual, "No task in focus has a manual criterion."),
      note: () => ask("What did you see?"),
    },
    "ambit.accept": { problem: () => ask("Which test or criterion?"), note: () => ask("Why is that acceptable?") },
    "ambit.allow": { path: activeFile },
    "ambit.revert": { path: activeFile },
    "ambit.disown": { path: activeFile },
  };
  const argument: Argument = { ...given, root };
  for (const [name, question] of Object.entries(questions[command] ?? {})) {
    const answer = given[name as keyof Argument] ?? (await question());
    if (answer === undefined) {
      return undefined;
    }
    Object.assign(argument, { [name]: answer });
  }
  return argument;
}

async function ask(prompt: string): Promise<string | undefined> {
  const validateInput = (text: string): string | undefined => (text.trim() ? undefined : "Write a few words.");
  return vscode.window.showInputBox({ prompt, validateInput, ignoreFocusOut: true });
}

async function pick(
  placeHolder: string,
  choices: { id: string; text: string; state?: string }[],
  whenEmpty: string,
): Promise<string | undefined> {
  if (choices.length === 0) {
    return tell(whenEmpty);
  }
  const items = choices.map(({ id, text, state }) => ({
    id,
    label: withoutIcons(text),
    description: withoutIcons(state ? `${id} · ${state}` : id),
  }));
  return (await vscode.window.showQuickPick(items, { placeHolder, matchOnDescription: true }))?.id;
}

function tell(message: string): Promise<undefined> {
  void vscode.window.showInformationMessage(message);
  return Promise.resolve(undefined);
}
