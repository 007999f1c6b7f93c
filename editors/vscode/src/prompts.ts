/** Asks the user for whatever a command's argument still lacks. The server decides all the rest. */

import * as vscode from "vscode";
import { BASE_SCHEME } from "./diff";
import { pickFiles } from "./filePicker";
import { FIELDS } from "./menus";
import type { Model } from "./model";
import { type Argument, type Field, type Offers, type Question, getOverview } from "./protocol";
import { withoutIcons } from "./statusBar";
import { type Feature, type Task, isFinished } from "./task";

/** The commands that would otherwise ask several questions, only to be refused in a repository that is not set up. */
const NEED_SET_UP = ["ambit.new", "ambit.feature"];
const ON_THE_FOCUS = ["ambit.pause", "ambit.attest"];

interface Choice {
  id: string;
  text: string;
  state?: string;
}

/** What the user was looking at when the command began. */
interface Scene {
  model: Model;
  root: string | undefined;
  file: string | undefined;
}

/** Returns the whole argument, or `undefined` when the user backs out. */
export async function complete(model: Model, command: string, given: Argument): Promise<Argument | undefined> {
  const file = activeFile();
  const isForOwnRepository = command === "ambit.init" || (NEED_SET_UP.includes(command) && isInWorkspace(file));
  const root = given.root ?? (isForOwnRepository ? file : (model.status?.root ?? file));
  const argument: Argument = { ...given, root };
  if (NEED_SET_UP.includes(command) && given.title === undefined && !(await requireSetUp(model, root))) {
    return undefined;
  }
  const fields = (FIELDS[command] ?? []).filter(({ name, need }) => given[name] === undefined && ["required", "invited"].includes(need));
  // The focus may move while a question is open, so the command names the one that was shown as it began.
  if (given.choose && ON_THE_FOCUS.includes(command)) {
    argument.task = model.status?.task?.id;
  }
  for (const field of fields) {
    // A task's own diff, or that of a row, is never the open file's.
    if (field.input === "file" && given.task !== undefined) {
      continue;
    }
    const answer = await ask(field, { model, root, file });
    if (answer === undefined) {
      return undefined;
    }
    argument[field.name] = answer;
  }
  return argument;
}

/** Offers to set the repository up if it is not, and returns whether it then is. */
async function requireSetUp(model: Model, root: string | undefined): Promise<boolean> {
  const isSetUp = async (): Promise<boolean> => Boolean(await model.client.sendRequest(getOverview, { root }));
  if (await isSetUp()) {
    return true;
  }
  const name = vscode.workspace.getWorkspaceFolder(vscode.Uri.file(root ?? "/"))?.name ?? "this repository";
  if (!(await vscode.window.showInformationMessage(`Ambit is not set up in ${name}.`, { modal: true }, "Set It Up"))) {
    return false;
  }
  await vscode.commands.executeCommand("ambit.init", { root });
  return isSetUp();
}

function activeFile(): string | undefined {
  const uri = vscode.window.activeTextEditor?.document.uri;
  return uri && ["file", BASE_SCHEME].includes(uri.scheme) ? uri.fsPath : undefined;
}

function isInWorkspace(file: string | undefined): boolean {
  return file !== undefined && vscode.workspace.getWorkspaceFolder(vscode.Uri.file(file)) !== undefined;
}

async function ask(field: Field, scene: Scene): Promise<string | string[] | undefined> {
  const { model } = scene;
  const question = [field.question, field.advice].filter(Boolean).join(" ");
  const criteria = model.status?.task?.criteria ?? [];
  switch (field.input) {
    case "text":
      return field.need === "invited" ? vscode.window.showInputBox({ prompt: question }) : askForWords(question);
    case "file":
      return scene.file ?? tell("Open the file first.");
    case "files":
      return pickFiles(question, await model.client.sendRequest(getOverview, { root: scene.root }));
    case "choice":
      return pick(question, field.choices ?? [], "");
    case "task":
      return pickTask(question, scene, () => true);
    case "open-task":
      return pickTask(question, scene, (task) => !isFinished(task));
    case "finished-task":
      return pickTask(question, scene, isFinished);
    case "criterion":
      return pick(question, criteria, "No task is in focus.");
    case "manual-criterion":
      return pick(question, criteria.filter((criterion) => criterion.manual), "No task in focus has a manual criterion.");
    case "feature":
      return (await pickFeature(question, model))?.id;
  }
}

export async function askForWords(prompt: string): Promise<string | undefined> {
  const validateInput = (text: string): string | undefined => (text.trim() ? undefined : "Write a few words.");
  return vscode.window.showInputBox({ prompt, validateInput, ignoreFocusOut: true });
}

async function pickTask(question: string, { model, root }: Scene, fits: (task: Task) => boolean): Promise<string | undefined> {
  const overview = await model.client.sendRequest(getOverview, { root, tasks: "all" });
  const tasks = overview?.tasks.filter(fits) ?? [];
  const choices = tasks.map((task) => ({ id: task.id, text: task.title, state: task.state }));
  return pick(question, choices, "There is no such task. Draft one with “Ambit: New Task”.");
}

export async function pickFeature(question: string, model: Model): Promise<(Feature & Offers) | undefined> {
  const features = model.overview?.features.filter((feature) => feature.phase !== "shipped") ?? [];
  const choices = features.map((feature) => ({ id: feature.id, text: feature.title, state: feature.phase }));
  const id = await pick(question, choices, "No feature is open.");
  return features.find((feature) => feature.id === id);
}

export async function pickIndex({ question, rows = [] }: Question): Promise<number | null> {
  const items = rows.map(({ label, detail }, index) => ({ index, label: withoutIcons(label), description: withoutIcons(detail) }));
  const picked = await vscode.window.showQuickPick(items, { placeHolder: question, matchOnDescription: true });
  return picked?.index ?? null;
}

async function pick(placeHolder: string, choices: Choice[], whenEmpty: string): Promise<string | undefined> {
  if (choices.length === 0) {
    return tell(whenEmpty);
  }
  const items = choices.map(({ id, text, state }) => ({
    id,
    label: withoutIcons(text),
    description: withoutIcons(state ? `${id} · ${state}` : id),
  }));
  const picked = await vscode.window.showQuickPick(items, { placeHolder, matchOnDescription: true });
  return picked?.id;
}

/** Says why there is nothing to ask, which ends the command. */
export function tell(message: string): undefined {
  void vscode.window.showInformationMessage(message);
  return undefined;
}
