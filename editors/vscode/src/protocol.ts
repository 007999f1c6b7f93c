/** Ambit's additions to the Language Server Protocol. */

import { NotificationType, RequestType } from "vscode-languageclient/node";

export interface Criterion {
  id: string;
  text: string;
  evidence: "none" | "failed" | "error" | "stale" | "passed";
  proven: boolean;
  manual: boolean;
}

export interface Focus {
  id: string;
  title: string;
  uri: string;
  proven: number;
  criteria: Criterion[];
  strays: number;
  suspended: boolean;
}

export interface Status {
  root: string;
  /** False when the repository has no `.ambit/`. */
  active: boolean;
  task: Focus | null;
}

export interface Task {
  id: string;
  title: string;
  state: "blocked" | "todo" | "in-progress" | "done" | "dropped";
  focus: boolean;
}

/** The one argument of every `ambit.*` command. */
export interface Argument {
  root?: string;
  task?: string;
  criterion?: string;
  path?: string;
  problem?: string;
  note?: string;
  title?: string;
}

export const statusChanged = new NotificationType<Status>("ambit/status");
export const listTasks = new RequestType<{ root?: string }, { tasks: Task[] }, void>("ambit/tasks");
export const saveDocuments = new RequestType<{ uris: string[] }, boolean, void>("ambit/save");
