// Node loads this into each process of `node --test`, and into those that a test starts.
import { recordLines } from "./exchange.mjs";
import { linesRun, startCoverage } from "./v8_lines.mjs";

if (process.env.NODE_TEST_CONTEXT) process.env.AMBIT_PROBED_FILE ??= process.argv[1];
const file = process.env.AMBIT_PROBED_FILE;
if (file) {
  const endCoverage = startCoverage();
  process.once("exit", () => recordLines({ id: file, file, seconds: process.uptime() }, linesRun(endCoverage())));
}
