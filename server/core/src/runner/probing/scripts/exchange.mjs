// The scripts' side of the files that ../exchange.rs describes.
import { randomUUID } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";

export const FOLDER = path.dirname(fileURLToPath(import.meta.url));
// A test may put its own functions in place of these.
const { existsSync, readFileSync, renameSync, unlinkSync, writeFileSync } = fs;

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
 * @typedef {object} Runner Each method throws if the tests could not run.
 * @property {(unit: string, faultyFile: string | null) => Promise<{ name: string, message: string }[]>} failuresOf
 * It runs a file of tests, and gives the failures of those that passed in the first run.
 * @property {() => Promise<boolean>} [passesWhole] Whether a fresh run of all tests is sure to go as the first did.
 */

/**
 * Answers Ambit's questions until it has no more.
 * @param {number} exitCode What the ordinary run would have ended with.
 * @param {Runner} runner
 */
export async function serve(exitCode, runner) {
  publish("ready.json", exitCode);
  for (let number = 0; ; number++) {
    const question = await take(`question-${number}.json`);
    if (question === null) return;
    publish(`answer-${number}.json`, await answer(question, runner).catch(() => "unable"));
  }
}

async function answer(question, runner) {
  if (question === "whole") return (await runner.passesWhole?.()) ? "passed" : "unable";
  for (const unit of question.part.units) {
    const failures = await runner.failuresOf(unit, question.part.file);
    if (failures.length === 0) continue;
    const [{ name, message }] = failures;
    return { failed: { unit, file: unit, name, message, is_no_chance: failures.length > 1, passes_without_fault: false } };
  }
  return "passed";
}

/** Waits for a file that another process publishes, and removes it. It gives `undefined` if none can come any more. */
export async function take(name, isInVain = () => false) {
  const file = path.join(FOLDER, name);
  for (let polls = 0; !existsSync(file); polls++) {
    if (isInVain()) return undefined;
    await sleep(Math.min(2 + polls / 2, 20));
  }
  const value = JSON.parse(readFileSync(file, "utf8"));
  unlinkSync(file);
  return value;
}

export function publish(name, value) {
  const draft = path.join(FOLDER, `draft-${randomUUID()}`);
  writeFileSync(draft, JSON.stringify(value));
  renameSync(draft, path.join(FOLDER, name));
}
