// A reporter that has vitest record coverage, and then stay to run files of tests again on request.
import { fileURLToPath } from "node:url";
import { readNotes, recordLines, serve, wanted } from "./exchange.mjs";
import { linesRun } from "./v8_lines.mjs";

const SETUP = fileURLToPath(new URL("vitest_setup.mjs", import.meta.url));

export default class {
  onInit(vitest) {
    const setups = new Set(vitest.projects.map((project) => project.config.setupFiles));
    for (const files of setups) files.unshift(SETUP);
    // Closing runs the project's global tear-down, so the questions are answered just before that.
    const { close } = vitest;
    vitest.close = async () => {
      vitest.close = close;
      for (const files of setups) files.splice(files.indexOf(SETUP), 1);
      vitest.reporters = [];
      for (const { unit, scripts } of readNotes()) {
        const mapped = scripts.map((script) => ({ ...script, map: script.map ?? sourceMap(vitest, script.file) }));
        recordLines(unit, linesRun(mapped.filter((script) => script.map)));
      }
      const failedBefore = new Set(testsOf(vitest.state.getFiles()).filter(hasFailed).map((test) => test.id));
      await serve(Number(process.exitCode ?? 0), (_, unit) => firstFailure(vitest, unit, failedBefore));
      return vitest.close();
    };
  }
}

/** A newer vitest does not put the map in the script. */
function sourceMap(vitest, file) {
  const environments = vitest.projects.flatMap((project) => Object.values(project.vite?.environments ?? {}));
  const modules = environments.flatMap((environment) => [...(environment.moduleGraph.getModulesByFile(file) ?? [])]);
  const map = modules.map((module) => module.transformResult?.map).find((found) => found?.mappings);
  return map && JSON.stringify(map);
}

async function firstFailure(vitest, unit, failedBefore) {
  for (const file of wanted) forget(vitest, file);
  await vitest.rerunFiles([unit]);
  const files = vitest.state.getFiles([unit]);
  const tests = testsOf(files);
  const failed = tests.find((test) => hasFailed(test) && !failedBefore.has(test.id));
  if (failed) return { name: failed.titles.join("::"), message: failed.result.errors?.[0]?.message ?? "" };
  if (tests.length === 0 || files.some((file) => file.result?.errors?.length)) throw new Error("it did not load");
  return null;
}

function forget(vitest, file) {
  if (vitest.invalidateFile) {
    vitest.invalidateFile(file);
  } else {
    for (const project of vitest.projects) project.server.moduleGraph.onFileChange(file);
  }
}

function testsOf(suites, titles = []) {
  const within = (task) => (task.tasks ? testsOf([task], [...titles, task.name]) : [{ ...task, titles: [...titles, task.name] }]);
  return suites.flatMap((suite) => suite.tasks.flatMap(within));
}

function hasFailed(test) {
  return test.result?.state === "fail";
}
