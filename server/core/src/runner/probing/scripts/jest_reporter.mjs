// A reporter that records jest's own V8 coverage, and then stays to run files of tests again on request.
import fs from "node:fs";
import { createRequire } from "node:module";
import { recordLines, serve, wanted } from "./exchange.mjs";
import { inlineMap, linesRun, pathOf } from "./v8_lines.mjs";

/** What jest's scheduler asks of a watcher. */
const WATCHER = { isInterrupted: () => false, isWatchMode: () => false, on() {}, setState() {} };

export default class {
  tests = new Map();
  failedBefore = new Set();
  /** Each run of a file starts afresh, so one that has passed with no fault need not run again. */
  passing = new Set();

  constructor(settings) {
    this.settings = settings;
  }

  onTestResult(test, result) {
    this.tests.set(test.path, test);
    for (const failed of failedTests(result)) this.failedBefore.add(`${test.path} ${failed.name}`);
    const scripts = (result.v8Coverage ?? []).filter((covered) => wanted.has(pathOf(covered.result.url))).map(scriptOf);
    // This spares jest its own report of them.
    result.v8Coverage = undefined;
    const seconds = (result.perfStats.end - result.perfStats.start) / 1000;
    recordLines({ id: test.path, file: test.path, seconds }, linesRun(scripts));
  }

  /** Jest writes its report only after the project's global tear-down, which has to wait for the questions. */
  async onRunComplete(_, run) {
    const reported = (file) => ({ name: file.testFilePath, message: file.failureMessage ?? "", assertionResults: file.testResults });
    fs.writeFileSync(this.settings.outputFile, JSON.stringify({ testResults: run.testResults.map(reported) }));
    await serve(run.numFailedTestSuites > 0 ? 1 : 0, this);
  }

  async failuresOf(unit, faultyFile) {
    if (!faultyFile && this.passing.has(unit)) return [];
    const { createTestScheduler } = createRequire(fs.realpathSync(process.argv[1]))("jest");
    const settings = { ...this.settings, collectCoverage: false, reporters: [], maxWorkers: 1, runInBand: true, bail: 0 };
    const scheduler = await createTestScheduler(settings, { firstRun: false, previousSuccess: true });
    const [result] = (await scheduler.scheduleTests([this.tests.get(unit)], WATCHER)).testResults;
    if (result.testExecError) throw new Error("it did not load");
    const failures = failedTests(result).filter((failed) => !this.failedBefore.has(`${unit} ${failed.name}`));
    if (!faultyFile && failures.length === 0) this.passing.add(unit);
    return failures;
  }
}

function scriptOf({ codeTransformResult: compiled, result }) {
  const file = pathOf(result.url);
  const code = compiled?.code ?? fs.readFileSync(file, "utf8");
  // Jest names a map even for a file that no compiler has changed.
  const hasMapFile = compiled?.sourceMapPath && fs.existsSync(compiled.sourceMapPath);
  const map = hasMapFile ? fs.readFileSync(compiled.sourceMapPath, "utf8") : inlineMap(code);
  return { file, code, map, functions: result.functions, wrapperLength: compiled?.wrapperLength };
}

function failedTests(result) {
  const failed = result.testResults.filter((test) => test.status === "failed");
  return failed.map((test) => ({ name: [...test.ancestorTitles, test.title].join("::"), message: test.failureMessages[0] ?? "" }));
}
