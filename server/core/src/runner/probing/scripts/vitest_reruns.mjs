// Runs files of tests again in a vitest that has run them all. A worker takes longer to start than most files take to
// run, so the last one is held for as long as the same file is asked for. Its side of that is in vitest_held.mjs.
import fs from "node:fs";
import { fileURLToPath } from "node:url";
import { publish, take, wanted } from "./exchange.mjs";
import { outcomeOf } from "./vitest_tasks.mjs";

const HELD_SETUP = fileURLToPath(new URL("vitest_held.mjs", import.meta.url));
/** The plugins of vite and vitest, and of their makers, only turn each file into a module. */
const KNOWN_PLUGIN = /^(vite|vitest|builtin|native):|^(vitest|alias)$/;
/** How many times the file is put on the list of a worker that can't add to it. */
const MOST_TURNS = 200;

export class Reruns {
  /** The file whose worker is held, with the run that has it. */
  held = null;
  /** The files that can't run twice in one worker. */
  unholdable = new Set();
  texts = new Map([...wanted].map((file) => [file, fs.readFileSync(file, "utf8")]));

  constructor(vitest) {
    this.vitest = vitest;
    this.files = vitest.state.getFiles().map((file) => file.filepath);
    this.first = outcomeOf(vitest.state.getFiles());
    this.failedBefore = new Set(this.first.failures.map((failure) => failure.id));
  }

  async failuresOf(unit, faultyFile) {
    this.forgetEdited();
    // A file that several projects have runs in several workers.
    const canHold = !this.unholdable.has(unit) && this.files.filter((file) => file === unit).length === 1;
    const outcome = await (canHold ? this.runHeld(unit) : this.runIsolated([unit]));
    const failures = this.newFailures(outcome);
    const hasLoaded = outcome.broken.length === 0 && outcome.passes + outcome.failures.length > 0;
    // An earlier turn may have left something behind in the worker, and then its last failure is in doubt too.
    const isSpoilt = canHold && !faultyFile && (failures.length > 0 || !hasLoaded);
    if (isSpoilt) this.unholdable.add(unit);
    if (isSpoilt || (failures.length === 0 && !hasLoaded)) {
      await this.release();
      throw new Error("only a fresh process can tell");
    }
    return failures;
  }

  async passesWhole() {
    if (!this.isAsGoodAsFresh()) return false;
    this.forgetEdited();
    const outcome = await this.runIsolated([...new Set(this.files)]);
    return (
      outcome.passes >= this.first.passes &&
      this.newFailures(outcome).length === 0 &&
      outcome.broken.every((id) => this.first.broken.includes(id)) &&
      this.vitest.state.getUnhandledErrors().length === 0
    );
  }

  async release() {
    if (!this.held) return;
    const { run } = this.held;
    this.held = null;
    publish("turn.json", "end");
    await run;
  }

  /** Whether each file gets a new worker, and nothing that happens only at the start may have used the wanted files. */
  isAsGoodAsFresh() {
    const isPlain = (owner) => {
      const { plugins, configFileDependencies } = (owner.vite ?? owner.server).config;
      const { pool, poolOptions, isolate, globalSetup, deps } = owner.config;
      return (
        ["forks", "threads"].includes(pool) &&
        (poolOptions?.[pool]?.isolate ?? isolate) !== false &&
        [globalSetup ?? []].flat().length === 0 &&
        Object.values(deps?.optimizer ?? {}).every((optimizer) => !optimizer.include?.length) &&
        plugins.every((plugin) => KNOWN_PLUGIN.test(plugin.name)) &&
        !configFileDependencies.some((file) => wanted.has(file))
      );
    };
    return Boolean(process.env.AMBIT_STARTED_ALONE) && [this.vitest, ...this.vitest.projects].every(isPlain);
  }

  async runHeld(unit) {
    if (this.held?.unit !== unit) await this.release();
    publish("turn.json", "run");
    this.held ??= this.hold(unit);
    const { held } = this;
    const outcome = await take("outcome.json", () => held.hasEnded);
    if (outcome) return outcome;
    // The worker has crashed, or this vitest does not let it be held. Either way, that was an ordinary run.
    this.held = null;
    return outcomeOf(this.vitest.state.getFiles([unit]));
  }

  hold(unit) {
    // The worker of this version goes through a copy of its list.
    const hasFixedList = this.vitest.version?.startsWith("3.");
    const undos = [addSetup(this.vitest, HELD_SETUP), ...(hasFixedList ? this.vitest.projects.map(useOneWorker) : [])];
    const held = { unit, hasEnded: false };
    const end = () => {
      for (const undo of undos) undo();
      held.hasEnded = true;
    };
    held.run = this.vitest.rerunFiles(Array(hasFixedList ? MOST_TURNS : 1).fill(unit)).then(end, end);
    return held;
  }

  async runIsolated(files) {
    await this.release();
    this.vitest.state.clearErrors();
    await this.vitest.rerunFiles(files);
    return outcomeOf(this.vitest.state.getFiles(files));
  }

  newFailures(outcome) {
    return outcome.failures.filter((failure) => !this.failedBefore.has(failure.id));
  }

  forgetEdited() {
    for (const [file, known] of this.texts) {
      const text = fs.readFileSync(file, "utf8");
      if (text === known) continue;
      this.texts.set(file, text);
      // A newer worker would go on reading the compiled code from where it was when the worker started.
      for (const { transformResult } of modulesOf(this.vitest, file)) {
        if (transformResult?.__vitestTmp) fs.rmSync(transformResult.__vitestTmp, { force: true });
      }
      if (this.vitest.invalidateFile) {
        this.vitest.invalidateFile(file);
      } else {
        for (const project of this.vitest.projects) project.server.moduleGraph.onFileChange(file);
      }
    }
  }
}

export function modulesOf(vitest, file) {
  const environments = vitest.projects.flatMap((project) => Object.values(project.vite?.environments ?? {}));
  return environments.flatMap((environment) => [...(environment.moduleGraph.getModulesByFile(file) ?? [])]);
}

/** Has each project run a file before its own set-up. It returns the function that undoes this. */
export function addSetup(vitest, file) {
  const setups = new Set(vitest.projects.map((project) => project.config.setupFiles));
  for (const files of setups) files.unshift(file);
  return () => setups.forEach((files) => files.splice(files.indexOf(file), 1));
}

/** It returns the function that undoes this. */
function useOneWorker({ config }) {
  const own = config.poolOptions;
  const forks = { ...own?.forks, singleFork: true };
  config.poolOptions = { ...own, forks, threads: { ...own?.threads, singleThread: true } };
  return () => (config.poolOptions = own);
}
