/** Asks the user for whatever a command's argument still lacks. The server decides all the rest. */

import * as path from "node:path";
import * as vscode from "vscode";
import { BASE_SCHEME } from "./diff";
import { FIELDS } from "./menus";
import type { Model } from "./model";
import { type Argument, type Field, getOverview } from "./protocol";
import { withoutIcons } from "./statusBar";
import { type Task, isFinished } from "./task";

const FILES_OFFERED = 20_000;
const FOLDERS_NOT_OFFERED = "**/{.git,.ambit,node_modules,target,.venv,__pycache__,.pytest_cache}/**";

/** The fields of the commands that the extension carries out itself. Those of the server's are generated. */
const OWN_FIELDS: Record<string, Field[]> = {
  "ambit.closePhase": [{ name: "feature", input: "feature", need: "required", question: "The feature whose phase to close" }],
};

/** The commands that would otherwise ask several questions, only to be refused in a repository that is not set up. */
const NEED_SET_UP = ["ambit.new", "ambit.feature"];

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

/** Returns the whole argument, or `undefined` when the user backs out. `source` is an argument, a row of a view, or a file. */
export async function complete(model: Model, command: string, source: unknown): Promise<Argument | undefined> {
  const given = argumentOf(source);
  const file = activeFile();
  const shownRoot = command === "ambit.init" ? undefined : model.status?.root;
  const root = given.root ?? shownRoot ?? file;
  const argument: Argument = { ...given, root };
  if (!model.status && NEED_SET_UP.includes(command)) {
    return given.title === undefined ? tell("Run “Ambit: Set Up This Repository” first.") : argument;
  }
  for (const field of FIELDS[command] ?? OWN_FIELDS[command] ?? []) {
    if (!isAsked(field, given)) {
      continue;
    }
    const answer = given[field.name] ?? (await ask(field, { model, root, file }));
    if (answer === undefined) {
      return undefined;
    }
    argument[field.name] = answer;
  }
  return argument;
}

function argumentOf(source: unknown): Argument {
  if (source instanceof vscode.Uri) {
    return { path: source.fsPath };
  }
  if (source instanceof vscode.TreeItem) {
    return (source as { argument?: Argument }).argument ?? {};
  }
  return (source as Argument | undefined) ?? {};
}

function activeFile(): string | undefined {
  const uri = vscode.window.activeTextEditor?.document.uri;
  return uri && ["file", BASE_SCHEME].includes(uri.scheme) ? uri.fsPath : undefined;
}

function isAsked(field: Field, given: Argument): boolean {
  if (field.unless && given[field.unless]) {
    return false;
  }
  if (field.when && given[field.when.field] !== field.when.equals) {
    return false;
  }
  return field.need !== "optional";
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
      return pickFiles(question, model);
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
      return pickFeature(question, model);
  }
}

async function askForWords(prompt: string): Promise<string | undefined> {
  const validateInput = (text: string): string | undefined => (text.trim() ? undefined : "Write a few words.");
  return vscode.window.showInputBox({ prompt, validateInput, ignoreFocusOut: true });
}

async function pickTask(question: string, { model, root }: Scene, fits: (task: Task) => boolean): Promise<string | undefined> {
  const overview = await model.client.sendRequest(getOverview, { root });
  const tasks = overview?.tasks.filter(fits) ?? [];
  const choices = tasks.map((task) => ({ id: task.id, text: task.title, state: task.state }));
  return pick(question, choices, "There is no such task. Draft one with “Ambit: New Task”.");
}

async function pickFeature(question: string, model: Model): Promise<string | undefined> {
  const features = model.overview?.features.filter((feature) => feature.phase !== "shipped") ?? [];
  const choices = features.map((feature) => ({ id: feature.id, text: feature.title, state: feature.phase }));
  return pick(question, choices, "No feature is open.");
}

/** The changed files come first, and are ticked. */
async function pickFiles(placeHolder: string, model: Model): Promise<string[] | undefined> {
  const root = model.uri("");
  const changed = model.overview?.uncommitted ?? [];
  const found = await vscode.workspace.findFiles(new vscode.RelativePattern(root, "**"), FOLDERS_NOT_OFFERED, FILES_OFFERED);
  const others = found.map((uri) => path.relative(root.fsPath, uri.fsPath)).filter((file) => !changed.includes(file));
  const items = [...changed, ...others.sort()].map((file, index) => {
    const picked = index < changed.length;
    return { file, picked, label: withoutIcons(file), description: picked ? "changed" : undefined };
  });
  const picked = await vscode.window.showQuickPick(items, { placeHolder, canPickMany: true, ignoreFocusOut: true });
  return picked?.map((item) => item.file);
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
function tell(message: string): undefined {
  void vscode.window.showInformationMessage(message);
  return undefined;
}
