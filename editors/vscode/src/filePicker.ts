/** Asks for the files of a new task: those that are there are ticked, and any others are typed. */

import * as path from "node:path";
import * as vscode from "vscode";
import type { Overview } from "./protocol";
import { withoutIcons } from "./statusBar";

const FILES_OFFERED = 20_000;
const FOLDERS_NOT_OFFERED = "**/{.git,.ambit,node_modules,target,.venv,__pycache__,.pytest_cache}/**";

interface Item extends vscode.QuickPickItem {
  file: string;
}

/** The changed files come first, and are ticked. */
export async function pickFiles(question: string, overview: Overview | null): Promise<string[] | undefined> {
  if (!overview) {
    return undefined;
  }
  const root = vscode.Uri.parse(overview.root);
  const changed = overview.uncommitted;
  const found = await vscode.workspace.findFiles(new vscode.RelativePattern(root, "**"), FOLDERS_NOT_OFFERED, FILES_OFFERED);
  const others = found.map((uri) => path.relative(root.fsPath, uri.fsPath)).filter((file) => !changed.includes(file));
  const ticked = changed.map((file) => ({ file, label: withoutIcons(file), description: "changed" }));

  const picker = vscode.window.createQuickPick<Item>();
  picker.title = "Tick files, or type new paths with a comma and a space between them";
  picker.placeholder = question;
  picker.canSelectMany = true;
  picker.ignoreFocusOut = true;
  picker.items = [...ticked, ...others.sort().map((file) => ({ file, label: withoutIcons(file) }))];
  picker.selectedItems = ticked;
  return answerOf(picker).finally(() => picker.dispose());
}

/** What is typed is a path, unless it only served to find a file that was then ticked. */
function answerOf(picker: vscode.QuickPick<Item>): Promise<string[] | undefined> {
  let tickedBeforeTyping = picker.selectedItems;
  picker.onDidChangeValue(() => (tickedBeforeTyping = picker.selectedItems));
  picker.show();
  return new Promise((resolve) => {
    picker.onDidHide(() => resolve(undefined));
    picker.onDidAccept(() => {
      const wasSearch = picker.selectedItems.some((item) => !tickedBeforeTyping.includes(item));
      const typed = wasSearch ? [] : picker.value.split(", ").map((file) => file.trim());
      resolve([...picker.selectedItems.map((item) => item.file), ...typed.filter(Boolean)]);
    });
  });
}
