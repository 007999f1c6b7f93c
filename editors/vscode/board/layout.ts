/** Places tasks so that each comes to the right of those that it waits for. */

import dagre from "@dagrejs/dagre";
import type { Task } from "../src/task";

export const CARD = { width: 224, height: 104 };

export interface Point {
  x: number;
  y: number;
}

export interface Drawing {
  width: number;
  height: number;
  /** A card's point is its top left corner. */
  cards: (Point & { task: Task })[];
  arrows: { from: Point; to: Point; through: Point[]; isMet: boolean }[];
}

/** One drawing for each set of tasks that depend on each other, in the order of their first tasks. */
export function layOut(tasks: Task[]): Drawing[] {
  const byId = new Map(tasks.map((task) => [task.id, task]));
  const whole = new dagre.graphlib.Graph<object, object, object>();
  for (const task of tasks) {
    whole.setNode(task.id);
  }
  for (const task of tasks) {
    for (const dependency of task.dependencies.filter((id) => byId.has(id))) {
      whole.setEdge(dependency, task.id);
    }
  }
  return dagre.graphlib.alg.components(whole).map((ids) => draw(ids.flatMap((id) => byId.get(id) ?? [])));
}

function draw(tasks: Task[]): Drawing {
  const graph = new dagre.graphlib.Graph().setGraph({ rankdir: "LR", nodesep: 16, ranksep: 48 });
  for (const task of tasks) {
    graph.setNode(task.id, { ...CARD });
  }
  const edges = tasks.flatMap((task) => task.dependencies.filter((id) => graph.hasNode(id)).map((id) => ({ id, task })));
  for (const { id, task } of edges) {
    graph.setEdge(id, task.id, {});
  }
  dagre.layout(graph);
  const point = (id: string, across: number, down: number): Point => {
    const { x, y } = graph.node(id) as Point;
    return { x: x + (across * CARD.width) / 2, y: y + (down * CARD.height) / 2 };
  };
  const { width, height } = graph.graph() as { width: number; height: number };
  return {
    width,
    height,
    cards: tasks.map((task) => ({ task, ...point(task.id, -1, -1) })).sort((a, b) => a.x - b.x || a.y - b.y),
    arrows: edges.map(({ id, task }) => ({
      from: point(id, 1, 0),
      to: point(task.id, -1, 0),
      through: (graph.edge(id, task.id) as { points: Point[] }).points.slice(2, -2),
      isMet: !task.waits_for.includes(id),
    })),
  };
}
