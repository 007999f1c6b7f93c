/** Ambit's additions to the Language Server Protocol. */

import { type Command, NotificationType, RequestType } from "vscode-languageclient/node";
import type { Evidence, Feature, Task } from "./task";

/** What a row offers. Each command's argument names its target, and the state that the row shows. */
export interface Offers {
  commands: Command[];
}

export interface Criterion {
  id: string;
  text: string;
  evidence: Evidence;
  label: string;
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
  /** What else keeps it from closing, in words. */
  obstacles: string | null;
  suspended: boolean;
}

export interface Status {
  root: string;
  /** False when the repository has no `.ambit/`. */
  active: boolean;
  task: Focus | null;
}

export interface Change {
  path: string;
  in_scope: boolean;
  is_deleted: boolean;
}

/** Its own commands are for the task in focus. */
export interface Overview extends Offers {
  root: string;
  /** It changes whenever the inbox may have. */
  revision: number;
  tasks: (Task & Offers)[];
  /** How many tasks are not listed. Unless all are asked for, a long list is cut to those that matter now. */
  left_out: number;
  features: (Feature & Offers)[];
  criteria: (Criterion & Offers)[];
  criterion_lines: number[];
  /** The first of the focus's changed files, and how many there are. */
  changes: (Change & Offers)[];
  changed: number;
  /** With no focus, the changed files that no task owns. */
  uncommitted: string[];
}

export interface InboxItem extends Offers {
  kind: "implemented" | "request" | "approval" | "finding" | "drift" | "gate" | "unreadable";
  task: string | null;
  label: string;
  /** A sentence, then any detail on further lines. */
  message: string;
  since: string;
  work_tree: string;
  is_here: boolean;
  /** A file in its work tree, and a line. */
  place: [string, number] | null;
}

export interface Moment {
  at: string;
  task: string | null;
  feature: string | null;
  kind: string;
  message: string;
  log: string | null;
}

export interface Problem {
  code: string;
  path: string | null;
  line: number | null;
  message: string;
  hint: string | null;
}

export interface Outcome {
  ok: boolean;
  message: string;
  problems: Problem[];
  /** The number of the revert that the command made. */
  revert?: number;
  summary?: string;
  /** The URI of the work tree that it ran in. */
  root?: string;
  buttons?: Command[];
}

/** The one argument of every `ambit.*` command. Only the fields that the extension itself reads are named. */
export interface Argument {
  root?: string;
  path?: string;
  /** It was run by name, so the server asks for a target that it lacks. */
  choose?: boolean;
  [field: string]: unknown;
}

/** A field of a command's argument, and how to ask for it. `server/src/adapter/menu.rs` says what each part means. */
export interface Field {
  name: string;
  input: "text" | "file" | "files" | "choice" | "task" | "open-task" | "finished-task" | "criterion" | "manual-criterion" | "feature";
  need: "optional" | "invited" | "deferred" | "required";
  question?: string;
  advice?: string;
  choices?: { id: string; text: string }[];
}

export interface Question {
  question: string;
  rows?: { label: string; detail: string }[];
}

/** A repository or a file in it, as a path or a URI. */
type Where = { root?: string } | { uri: string };

export const statusChanged = new NotificationType<Status>("ambit/status");
export const somethingChanged = new NotificationType<{ root: string }>("ambit/changed");
export const runOutput = new NotificationType<{ text: string }>("ambit/output");
export const getOverview = new RequestType<Where & { tasks?: "current" | "all" }, Overview | null, void>("ambit/tasks");
export const getStanding = new RequestType<Where, "in-scope" | "stray" | null, void>("ambit/standing");
export const getTimeline = new RequestType<Where, { events: Moment[]; logs: string } | null, void>("ambit/timeline");
export const getInbox = new RequestType<Where, { items: InboxItem[] } | null, void>("ambit/inbox");
export const getBase = new RequestType<Where, string | null, void>("ambit/base");
export const saveDocuments = new RequestType<{ uris: string[] }, boolean, void>("ambit/save");
export const askForText = new RequestType<Question, string | null, void>("ambit/ask");
export const pickRow = new RequestType<Question, number | null, void>("ambit/pick");
export const announcement = new NotificationType<{ message: string; choices: Command[] }>("ambit/announcement");
export const reportPage = new NotificationType<{ html: string }>("ambit/page");
