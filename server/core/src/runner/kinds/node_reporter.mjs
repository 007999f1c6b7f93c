// A reporter for `node --test` that writes what Ambit reads of jest's JSON. Node's own JUnit
// reporter names no files, and reports a file that matched nothing as a passing test.
import path from "node:path";
import { fileURLToPath } from "node:url";

const OWN_FAILURES = ["testCodeFailure", "subtestsFailed", "uncaughtException", "unhandledRejection"];

/** @param {AsyncIterable<{ type: string, data: any }>} events */
export default async function* report(events) {
  const files = new Map();
  const titles = [];
  for await (const { type, data } of events) {
    if (!data?.file) continue;
    const name = data.file.startsWith("file:") ? fileURLToPath(data.file) : path.resolve(data.file);
    if (!files.has(name)) files.set(name, { name, message: "", assertionResults: [], printed: "" });
    const file = files.get(name);
    if (type === "test:stderr") {
      file.printed = (file.printed + data.message).slice(-65536);
    } else if (type === "test:start") {
      titles.splice(data.nesting, Infinity, data.name);
    } else if (type === "test:pass" || type === "test:fail") {
      const error = data.details?.error;
      const status = statusOf(data, error);
      if (data.nesting === 0 && path.resolve(data.name) === name) {
        file.message = error ? file.printed || String(error.message) : "";
        // A file that can't be loaded prints why. One whose test ends the process prints nothing, or dies of a signal.
        file.crashed = Boolean(error && (error.signal || !file.printed));
      } else if (data.details?.type !== "suite" || !["passed", "failed"].includes(status)) {
        const failureMessages = error && error.failureType !== "subtestsFailed" ? [String(error.cause?.stack ?? error.message)] : [];
        const location = data.line ? { line: data.line } : null;
        file.assertionResults.push({ ancestorTitles: titles.slice(0, data.nesting), title: data.name, status, failureMessages, location });
      }
    }
  }
  yield JSON.stringify({ testResults: [...files.values()] });
}

/**
 * @param {{ skip?: unknown, todo?: unknown, expectFailure?: unknown }} test
 * @param {{ failureType: string } | undefined} error
 * @returns {string}
 */
function statusOf(test, error) {
  if (test.todo) return "todo";
  if (test.skip || test.expectFailure) return "skipped";
  if (!error) return "passed";
  return OWN_FAILURES.includes(error.failureType) ? "failed" : "broken";
}
