// The scripts' side of the files that ../exchange.rs describes.
import { randomUUID } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";

const FOLDER = path.dirname(fileURLToPath(import.meta.url));
// A test may put its own functions in place of these.
const { existsSync, readFileSync, renameSync, writeFileSync } = fs;

/** @type {Set<string>} */
export const wanted = new Set(JSON.parse(readFileSync(path.join(FOLDER, "wanted.json"), "utf8")));

/**
 * @param {{ id: string, file: string, seconds: number }} unit
 * @param {Record<string, number[]>} lines
 */
export function recordLines(unit, lines) {
  if (Object.keys(lines).length > 0) publish(`ran-${randomUUID()}.json`, [{ unit, lines }]);
}

/** Keeps a value for another process of the same run. */
export function leaveNote(value) {
  publish(`note-${randomUUID()}.json`, value);
}

export function readNotes() {
  const names = fs.readdirSync(FOLDER).filter((name) => name.startsWith("note-"));
  return names.map((name) => JSON.parse(readFileSync(path.join(FOLDER, name), "utf8")));
}

/**
 * Answers Ambit's questions until it has no more. A unit is a file of tests.
 * @param {number} exitCode What the ordinary run would have ended with.
 * @param {(changedFile: string | null, unit: string) => Promise<{ name: string, message: string } | null>} runUnit
 * It gives the first failure, and throws if the tests could not run.
 */
export async function serve(exitCode, runUnit) {
  publish("ready.json", exitCode);
  for (let number = 0; ; number++) {
    const file = path.join(FOLDER, `question-${number}.json`);
    while (!existsSync(file)) await sleep(2);
    const question = JSON.parse(readFileSync(file, "utf8"));
    if (question === null) return;
    publish(`answer-${number}.json`, await answer(question, runUnit).catch(() => "unable"));
  }
}

async function answer(question, runUnit) {
  for (const unit of question.units) {
    const failure = await runUnit(question.file, unit);
    if (failure) return { failed: { unit, file: unit, ...failure } };
  }
  return "passed";
}

function publish(name, value) {
  const draft = path.join(FOLDER, `draft-${randomUUID()}`);
  writeFileSync(draft, JSON.stringify(value));
  renameSync(draft, path.join(FOLDER, name));
}
