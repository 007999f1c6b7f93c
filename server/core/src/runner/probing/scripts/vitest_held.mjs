// Vitest runs this before a file of tests whose worker is held. It waits for its turn, and then has the worker run the
// file once more, so that it is back here to tell what came of that turn.
import { beforeEach, vi } from "vitest";
import { publish, take, wanted } from "./exchange.mjs";
import { outcomeOf } from "./vitest_tasks.mjs";

const worker = globalThis.__vitest_worker__;
const held = (globalThis.__ambit_held__ ??= { hasRun: false, file: null });
if (held.hasRun) publish("outcome.json", outcomeOf(held.file ? [held.file] : []));
held.hasRun = false;
if ((await take("turn.json")) === "end") {
  const end = () => {
    throw new Error("Ambit has no more use for this worker.");
  };
  // Vitest sets this before each file, so any that are left on the worker's list do not start.
  Object.defineProperty(worker, "filepath", { set: end });
  end();
}
held.hasRun = true;
held.file = null;
vi.resetModules();
// A newer worker also keeps the code of each module.
for (const file of wanted) {
  worker.evaluatedModules?.getModulesByFile(file)?.forEach((module) => worker.evaluatedModules.invalidateModule(module));
}
worker.ctx.files.push(worker.ctx.files[0]);
beforeEach(({ task }) => {
  held.file = task.file;
});
