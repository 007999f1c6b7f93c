/** Tasks and features as the server describes them, and the words for that. The board's page shares this file. */

export type Evidence = "none" | "failed" | "error" | "stale" | "passed";
export type State = "review" | "implemented" | "in-progress" | "todo" | "blocked" | "done" | "dropped";

export interface Task {
  id: string;
  title: string;
  state: State;
  focus: boolean;
  path: string;
  feature: string | null;
  dependencies: string[];
  waits_for: string[];
  evidence: Evidence[];
  progress: string;
  has_drifted: boolean;
  /** The address of the item, if this is one in another tool's list that has no task yet. */
  item: string | null;
}

export const PHASES = ["explore", "propose", "implement", "audit", "ship", "shipped"] as const;

export interface Feature {
  id: string;
  title: string;
  phase: (typeof PHASES)[number];
  tier: string;
  path: string;
  done: number;
  tasks: number;
  is_at_gate: boolean;
}

export const STATE_NAMES: Record<State, string> = {
  review: "In review",
  implemented: "Implemented",
  "in-progress": "In progress",
  todo: "To do",
  blocked: "Blocked",
  done: "Done",
  dropped: "Dropped",
};

export function isFinished(task: Pick<Task, "state">): boolean {
  return task.state === "done" || task.state === "dropped";
}

export function progress(task: Task): string {
  return task.evidence.length === 0 && !task.item ? "No criteria yet" : task.progress;
}
