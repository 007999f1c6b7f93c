/** Asks the user for whatever a command's argument still lacks. The server decides all the rest. */

import * as path from "node:path";
import * as vscode from "vscode";
import { BASE_SCHEME } from "./diff";
import type { Model } from "./model";
import { type Argument, getOverview } from "./protocol";
import { withoutIcons } from "./statusBar";
import { type Task, isFinished } from "./task";

const FILES_OFFERED = 20_000;

const TIERS = [
  { id: "medium", text: "Medium: a threat model, a spec and an audit" },
  { id: "small", text: "Small: tasks only" },
  { id: "large", text: "Large: a design and a test strategy too" },
];

type Question = () => Promise<string | string[] | undefined>;

/** The whole argument, or nothing when the user backs out. `source` is an argument, a row of a view, or a file. */
export async function complete(model: Model, command: string, source: unknown): Promise<Argument | undefined> {
  const given = source instanceof vscode.Uri ? { path: source.fsPath } : argumentOf(source);
  const active = vscode.window.activeTextEditor?.document.uri;
  const file = active && ["file", BASE_SCHEME].includes(active.scheme) ? active.fsPath : undefined;
  const root = given.root ?? (command === "ambit.init" ? file : (model.status?.root ?? file));
  const pickTask = async (placeHolder: string, fits: (task: Task) => boolean): Promise<string | undefined> => {
    const tasks = (await model.client.sendRequest(getOverview, { root }))?.tasks ?? [];
    const choices = tasks.filter(fits).map((task) => ({ id: task.id, text: task.title, state: task.state }));
    return pick(placeHolder, choices, "There is no such task. Draft one with “Ambit: New Task”.");
  };
  const isOpen = (task: Task): boolean => !isFinished(task);
  const features = model.overview?.features.filter((it) => it.phase !== "shipped").map((it) => ({ id: it.id, text: it.title, state: it.phase })) ?? [];
  const manual = model.status?.task?.criteria.filter((criterion) => criterion.manual) ?? [];
  const activeFile = (): Promise<string | undefined> => (file ? Promise.resolve(file) : tell("Open the file first."));

  const questions: Record<string, Partial<Record<keyof Argument, Question>>> = {
    "ambit.new": model.status ? { title: () => ask("What does the task achieve?"), files: () => pickFiles(model) } : { title: notSetUp },
    "ambit.start": { task: () => pickTask("The task to start", isOpen) },
    "ambit.reopen": { task: () => pickTask("The task to reopen", isFinished) },
    "ambit.drop": { task: () => pickTask("The task to drop", isOpen), note: () => ask("Why is it dropped?") },
    "ambit.pause": { note: async () => vscode.window.showInputBox({ prompt: "Where does the work stand? This may be left empty." }) },
    "ambit.attest": {
      criterion: () => pick("The criterion that you checked", manual, "No task in focus has a manual criterion."),
      note: () => ask("What did you see?"),
    },
    "ambit.accept": { problem: () => ask("Which test or criterion?"), note: () => ask("Why is that acceptable?") },
    "ambit.reject": { note: () => ask("Why is it rejected? The agent hears this word for word.") },
    "ambit.feature": model.status ? { title: () => ask("What does the feature achieve?"), tier: () => pick("Its tier", TIERS, "") } : { title: notSetUp },
    "ambit.review": given.ruling === "rejected" ? { note: () => ask("Why is the finding rejected?") } : {},
    "ambit.closePhase": { feature: () => pick("The feature whose phase to close", features, "No feature is open.") },
    "ambit.reconcile": given.reopen ? {} : { note: () => ask("Why do the proofs still suffice? To build it again, use the quick fix on the requirement.") },
    "ambit.allow": { path: activeFile },
    "ambit.revert": { path: activeFile },
    "ambit.disown": { path: activeFile },
    "ambit.diff": { path: activeFile },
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

function argumentOf(source: unknown): Argument {
  return source instanceof vscode.TreeItem ? ((source as { argument?: Argument }).argument ?? {}) : (source ?? {});
}

/** The changed files come first, and are ticked. */
async function pickFiles(model: Model): Promise<string[] | undefined> {
  const root = model.uri("");
  const changed = model.overview?.uncommitted ?? [];
  const found = await vscode.workspace.findFiles(new vscode.RelativePattern(root, "**"), "**/{.git,.ambit,node_modules,target,.venv,__pycache__,.pytest_cache}/**", FILES_OFFERED);
  const others = found.map((uri) => path.relative(root.fsPath, uri.fsPath)).filter((file) => !changed.includes(file));
  const items = [...changed, ...others.sort()].map((file, index) => {
    const picked = index < changed.length;
    return { file, picked, label: withoutIcons(file), description: picked ? "changed" : undefined };
  });
  const options = { placeHolder: "The files that the task may change", canPickMany: true, ignoreFocusOut: true } as const;
  return (await vscode.window.showQuickPick(items, options))?.map((item) => item.file);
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

function notSetUp(): Promise<undefined> {
  return tell("Run “Ambit: Set Up This Repository” first.");
}

function tell(message: string): Promise<undefined> {
  void vscode.window.showInformationMessage(message);
  return Promise.resolve(undefined);
}
