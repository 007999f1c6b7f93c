/** Takes each `ambit.*` command from where it was clicked to the server, and shows how it ended. */

import * as vscode from "vscode";
import type { Command } from "vscode-languageclient/node";
import { showDiff } from "./diff";
import type { Model } from "./model";
import { run, showOutcome } from "./outcome";
import { complete, pickFeature, pickIndex, tell } from "./prompts";
import type { Argument, Offers, Outcome } from "./protocol";
import { hasStayedSince } from "./tree";

/** The second half of a double click may land on whatever has taken the place of the first one's button. */
const DOUBLE_CLICK_MS = 500;
const ROW_IS_GONE = "The list changed under that click, so nothing was done. Click again.";

interface Click {
  command: string;
  source: unknown;
  at: number;
}

type Execute = (command: string, sources: unknown[], next: (command: string, args: unknown[]) => unknown) => Promise<unknown>;

export function executeOnServer(model: () => Model, runs: vscode.OutputChannel): Execute {
  let lastClick: Click | undefined;
  return async (command, sources, next) => {
    const given = argumentOf(command, sources);
    if (!given) {
      return undefined;
    }
    if (given.shown) {
      const click = { command, source: sources[0], at: Date.now() };
      if (lastClick && isDoubleClick(lastClick, click)) {
        return undefined;
      }
      lastClick = click;
    }
    const argument = await complete(model(), command, given);
    if (!argument) {
      return undefined;
    }
    // VS Code has a better view of a file's diff than the one that the server would open.
    if (command === "ambit.diff" && argument.path) {
      return showDiff(model(), argument);
    }
    const outcome = (await next(command, [argument])) as Outcome;
    void showOutcome(outcome, runs);
    return outcome;
  };
}

/** The commands that the extension carries out itself, by way of one of the server's. */
export function registerOwnCommands(model: Model): vscode.Disposable {
  const { registerCommand, executeCommand } = vscode.commands;
  // A button in a view's title is handed the selected row, which it must not act on.
  const onFocus = (command: string) => () => run(offered(model.overview, command));
  // The row itself is handed on, since it tells a quick click from a double one.
  const onRow =
    (command: string) =>
    (...sources: unknown[]): unknown =>
      executeCommand(command, ...sources);
  return vscode.Disposable.from(
    registerCommand("ambit.verifyAll", onFocus("ambit.verify")),
    registerCommand("ambit.pauseShown", onFocus("ambit.pause")),
    registerCommand("ambit.closeShown", onFocus("ambit.close")),
    registerCommand("ambit.newShown", () => executeCommand("ambit.new", { root: model.overview?.root, choose: true })),
    registerCommand("ambit.undoRevert", () => executeCommand("ambit.revert", { undo: true, path: "" })),
    registerCommand("ambit.closePhase", async (...sources: unknown[]) => {
      if (sources.length === 0) {
        return run(offered(await pickFeature("The feature whose phase to close", model), "ambit.close"));
      }
      return onRow("ambit.close")(...sources);
    }),
    registerCommand("ambit.showDiff", onRow("ambit.diff")),
    registerCommand("ambit.decide", async (row: Offers | undefined) => {
      if (!row) {
        return tell(ROW_IS_GONE);
      }
      const index = await pickIndex({ question: "What is to follow?", rows: row.commands.map(({ title }) => ({ label: title, detail: "" })) });
      return run(row.commands[index ?? -1]);
    }),
  );
}

/** A quick click is meant if the pointer had to move: to a row from a lens, or to a row that was already where it is. */
function isDoubleClick(first: Click, second: Click): boolean {
  if (first.command !== second.command || second.at - first.at >= DOUBLE_CLICK_MS) {
    return false;
  }
  if (!(second.source instanceof vscode.TreeItem)) {
    return true;
  }
  if (!(first.source instanceof vscode.TreeItem)) {
    return false;
  }
  return first.source.id === second.source.id || !hasStayedSince(second.source, first.at);
}

/** The palette hands over no source at all. A row that is being drawn afresh is handed over as an empty one. */
function argumentOf(command: string, sources: unknown[]): Argument | undefined {
  const [source] = sources;
  if (sources.length === 0) {
    return { choose: true };
  }
  if (source instanceof vscode.Uri) {
    return { path: source.fsPath };
  }
  const argument: unknown = source instanceof vscode.TreeItem ? offered(source as Partial<Offers>, command)?.arguments?.[0] : source;
  return (argument as Argument | undefined) ?? tell(ROW_IS_GONE);
}

function offered(offers: Partial<Offers> | undefined, name: string): Command | undefined {
  return offers?.commands?.find(({ command }) => command === name);
}
