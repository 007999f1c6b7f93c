/** The board's page. Task text only ever becomes the text of an element. */

import { type Feature, PHASES, STATE_NAMES, type State, type Task, isFinished, progress } from "../src/task";
import { CARD, type Drawing, type Point, layOut } from "./layout";

declare function acquireVsCodeApi(): { postMessage(message: { open?: string; showsFinished?: boolean }): void };

const DIRECTIONS: Record<string, Point> = {
  ArrowLeft: { x: -1, y: 0 },
  ArrowRight: { x: 1, y: 0 },
  ArrowUp: { x: 0, y: -1 },
  ArrowDown: { x: 0, y: 1 },
};

const host = acquireVsCodeApi();
const main = document.querySelector("main") as HTMLElement;
const showsFinished = document.querySelector("#finished") as HTMLInputElement;
let tasks: Task[] = [];
let features: Feature[] = [];

function element(tag: string, className: string, ...children: (Node | string)[]): HTMLElement {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children);
  return made;
}

function stateName(task: Task): string {
  if (task.state === "in-progress") {
    return task.focus ? "In focus" : "Paused";
  }
  return task.has_drifted ? "Drifted" : STATE_NAMES[task.state];
}

function card({ task, x, y }: Drawing["cards"][number]): HTMLElement {
  const state = stateName(task);
  const counts = (["failed", "error", "stale"] as const).flatMap((kind) => {
    const count = task.evidence.filter((evidence) => evidence === kind).length;
    return count > 0 ? `${count} ${kind}` : [];
  });
  const evidence = task.has_drifted ? progress(task) : [progress(task), ...counts].join(", ");
  const made = element(
    "button",
    `card ${task.state}${task.focus ? " focus" : ""}`,
    element("span", "head", element("span", "state", state), element("span", "feature", task.feature ?? "")),
    element("span", "title", task.title),
    element("span", "bar", ...task.evidence.map((kind) => element("span", kind))),
    element("span", "progress", evidence),
  );
  made.dataset.id = task.id;
  made.title = `${task.title} (${task.id})`;
  made.ariaLabel = [task.title, state, evidence, ...task.waits_for.map((id) => `waits for ${id}`)].join(". ");
  Object.assign(made.style, { left: `${x}px`, top: `${y}px`, width: `${CARD.width}px`, height: `${CARD.height}px` });
  made.addEventListener("click", () => host.postMessage({ open: task.id }));
  return made;
}

function phaseClass(index: number, now: number): string {
  if (index < now) {
    return "phase past";
  }
  return index === now ? "phase now" : "phase";
}

function featureRow(feature: Feature): HTMLElement {
  const now = PHASES.indexOf(feature.phase);
  const phases = PHASES.slice(0, -1).map((phase, index) => element("span", phaseClass(index, now), phase));
  const count = element("span", "count", `${feature.done} of ${feature.tasks} done`);
  const made = element("button", "", element("span", "name", feature.title), ...phases, count);
  made.ariaLabel = `${feature.title}. In ${feature.phase}. ${feature.done} of ${feature.tasks} done`;
  made.addEventListener("click", () => host.postMessage({ open: feature.id }));
  return made;
}

function arrows(drawing: Drawing): SVGElement {
  const svg = (tag: string): SVGElement => document.createElementNS("http://www.w3.org/2000/svg", tag);
  const all = svg("svg");
  all.ariaHidden = "true";
  for (const { from, through, to, isMet } of drawing.arrows) {
    const stops = [from, ...through, { x: to.x - 8, y: to.y }];
    const curves = stops.slice(1).map((end, index) => {
      const start = stops[index] ?? from;
      const middle = (start.x + end.x) / 2;
      return `C${middle} ${start.y} ${middle} ${end.y} ${end.x} ${end.y}`;
    });
    const line = svg("path");
    const tip = svg("path");
    line.setAttribute("d", `M${from.x} ${from.y} ${curves.join(" ")}`);
    line.classList.add("line", isMet ? "met" : "open");
    tip.setAttribute("d", `M${to.x - 1} ${to.y} l-8 -4 v8 z`);
    all.append(line, tip);
  }
  return all;
}

function draw(): void {
  const count = (state: State): number => tasks.filter((task) => task.state === state).length;
  const states = (Object.keys(STATE_NAMES) as State[]).filter((state) => count(state) > 0);
  const summary = states.map((state) => `${count(state)} ${STATE_NAMES[state].toLowerCase()}`).join(" · ");
  document.querySelector("#summary")?.replaceChildren(summary);

  const shownFeatures = features.filter((feature) => showsFinished.checked || feature.phase !== "shipped");
  document.querySelector("nav")?.replaceChildren(...shownFeatures.map(featureRow));

  const needed = new Set(tasks.filter((task) => !isFinished(task) || task.has_drifted).flatMap((task) => [task.id, ...task.dependencies]));
  const groups = layOut(tasks.filter((task) => showsFinished.checked || needed.has(task.id))).map((drawing) => {
    const group = element("section", "", arrows(drawing), ...drawing.cards.map(card));
    Object.assign(group.style, { width: `${drawing.width}px`, height: `${drawing.height}px` });
    return group;
  });
  const focused = (document.activeElement as HTMLElement | null)?.dataset.id;
  main.replaceChildren(...(groups.length > 0 ? groups : [element("p", "empty", "No task is open. Draft one with “Ambit: New Task”.")]));
  cards().find((card) => card.dataset.id === focused)?.focus({ preventScroll: true });
}

function cards(): HTMLElement[] {
  return [...main.querySelectorAll("button")];
}

/** An arrow key goes to the nearest card in its direction. */
function move(event: KeyboardEvent): void {
  const direction = DIRECTIONS[event.key];
  if (!direction) {
    return;
  }
  const from = document.activeElement?.closest(".card")?.getBoundingClientRect();
  // With no card in focus, all are as near as each other, and so the first is taken.
  const distance = (card: HTMLElement): number => (from ? distanceAhead(from, card.getBoundingClientRect(), direction) : 0);
  const [nearest] = cards().filter((card) => distance(card) < Infinity).sort((a, b) => distance(a) - distance(b));
  nearest?.focus();
  event.preventDefault();
}

/** A step to the side counts three times, and what is not ahead can't be reached. */
function distanceAhead(from: Point, to: Point, direction: Point): number {
  const dx = to.x - from.x;
  const dy = to.y - from.y;
  const ahead = dx * direction.x + dy * direction.y;
  const aside = Math.abs(dx * direction.y + dy * direction.x);
  return ahead > 1 ? ahead + 3 * aside : Infinity;
}

window.addEventListener("message", ({ data }: MessageEvent<{ tasks: Task[]; features: Feature[]; showsFinished: boolean }>) => {
  const isFirst = !main.hasChildNodes();
  if (isFirst) {
    showsFinished.checked = data.showsFinished;
  }
  if (isFirst || JSON.stringify([data.tasks, data.features]) !== JSON.stringify([tasks, features])) {
    ({ tasks, features } = data);
    draw();
  }
});
window.addEventListener("keydown", move);
showsFinished.addEventListener("change", () => {
  host.postMessage({ showsFinished: showsFinished.checked });
  draw();
});
host.postMessage({});
