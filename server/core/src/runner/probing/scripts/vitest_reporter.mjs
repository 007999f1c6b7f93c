// A reporter that has vitest record coverage, and then stay to run files of tests again on request.
import { fileURLToPath } from "node:url";
import { FOLDER, readNotes, recordLines, serve } from "./exchange.mjs";
import { linesRun } from "./v8_lines.mjs";
import { Reruns, addSetup, modulesOf } from "./vitest_reruns.mjs";

const SETUP = fileURLToPath(new URL("vitest_setup.mjs", import.meta.url));

export default class {
  onInit(vitest) {
    // The set-up files go through vite, which has to be told of a folder outside the project.
    for (const project of vitest.projects) (project.vite ?? project.server).config.server.fs.allow.push(FOLDER);
    const removeSetup = addSetup(vitest, SETUP);
    // Closing runs the project's global tear-down, so the questions are answered just before that.
    const { close } = vitest;
    vitest.close = async () => {
      vitest.close = close;
      removeSetup();
      vitest.reporters = [];
      for (const { unit, scripts } of readNotes()) {
        const mapped = scripts.map((script) => ({ ...script, map: script.map ?? sourceMap(vitest, script.file) }));
        recordLines(unit, linesRun(mapped.filter((script) => script.map)));
      }
      const reruns = new Reruns(vitest);
      await serve(Number(process.exitCode ?? 0), reruns);
      await reruns.release();
      return vitest.close();
    };
  }
}

/** A newer vitest does not put the map in the script. */
function sourceMap(vitest, file) {
  const map = modulesOf(vitest, file).map((module) => module.transformResult?.map).find((found) => found?.mappings);
  return map && JSON.stringify(map);
}
