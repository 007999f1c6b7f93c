// Reads vitest's tree of files, suites and tests.

/**
 * @typedef {object} Outcome
 * @property {number} passes
 * @property {{ id: string, name: string, message: string }[]} failures The tests that failed.
 * @property {string[]} broken The ids of the files and suites that did not load, or whose own hooks failed.
 */

/** @returns {Outcome} */
export function outcomeOf(files) {
  const outcome = { passes: 0, failures: [], broken: [] };
  const visit = ({ id, result, tasks }, titles) => {
    if (tasks) {
      if (result?.errors?.length) outcome.broken.push(id);
      for (const task of tasks) visit(task, [...titles, task.name]);
    } else if (result?.state === "fail") {
      outcome.failures.push({ id, name: titles.join("::"), message: result.errors?.[0]?.message ?? "" });
    } else if (result?.state === "pass") {
      outcome.passes++;
    }
  };
  for (const file of files) visit(file, []);
  return outcome;
}
