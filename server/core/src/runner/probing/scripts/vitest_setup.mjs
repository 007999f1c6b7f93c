// Vitest runs this before each file of tests.
import { afterAll, expect } from "vitest";
import { leaveNote } from "./exchange.mjs";
import { startCoverage } from "./v8_lines.mjs";

const { uptime } = process;
const began = uptime();
const endCoverage = startCoverage();
afterAll(() => {
  const file = expect.getState().testPath;
  // Only the main process is sure to have the source maps.
  leaveNote({ unit: { id: file, file, seconds: uptime() - began }, scripts: endCoverage() });
});
