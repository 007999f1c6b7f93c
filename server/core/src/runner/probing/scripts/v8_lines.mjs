// Turns V8's coverage into the lines of the source that ran.
import { Session } from "node:inspector";
import { SourceMap } from "node:module";
import { fileURLToPath } from "node:url";
import { wanted } from "./exchange.mjs";

const INLINE_MAP = /\/\/# sourceMappingURL=data:[^,\n]*;base64,([\w+/=]+)/g;

/**
 * @typedef {object} Script A file as V8 ran it.
 * @property {string} file
 * @property {string} code Its text, after any compiler.
 * @property {string} [map] The text of its source map.
 * @property {{ ranges: { startOffset: number, endOffset: number, count: number }[] }[]} functions
 * @property {number} [wrapperLength] The length of what the runner put before `code`.
 */

/**
 * Starts V8's coverage.
 * @returns {() => Script[]} It ends the coverage, and gives the scripts of the wanted files.
 */
export function startCoverage() {
  const session = new Session();
  session.connect();
  // A session in its own thread answers at once.
  const ask = (method, parameters) => {
    let answer;
    session.post(method, parameters, (_, result) => (answer = result));
    return answer;
  };
  ask("Profiler.enable");
  ask("Profiler.startPreciseCoverage", { callCount: true, detailed: true });
  return () => {
    const scripts = ask("Profiler.takePreciseCoverage").result.filter((script) => wanted.has(pathOf(script.url)));
    if (scripts.length > 0) ask("Debugger.enable");
    const found = scripts.map(({ scriptId, url, functions }) => {
      const code = ask("Debugger.getScriptSource", { scriptId })?.scriptSource ?? "";
      return { file: pathOf(url), code, map: inlineMap(code), functions };
    });
    session.disconnect();
    return found;
  };
}

/**
 * @param {Script[]} scripts
 * @returns {Record<string, number[]>}
 */
export function linesRun(scripts) {
  const lines = {};
  for (const script of scripts) (lines[script.file] ??= []).push(...linesOf(script));
  return lines;
}

/** @param {Script} script */
function linesOf({ code, map: mapText, functions, wrapperLength = 0 }) {
  const hasRun = new Uint8Array(wrapperLength + code.length);
  const ranges = functions.flatMap((covered) => covered.ranges);
  // An inner range overrules those round it.
  ranges.sort((one, other) => one.startOffset - other.startOffset || other.endOffset - one.endOffset);
  for (const { startOffset, endOffset, count } of ranges) hasRun.fill(Math.min(count, 1), startOffset, endOffset);

  const map = mapText && new SourceMap(JSON.parse(mapText));
  const lines = new Set();
  let offset = wrapperLength;
  code.split("\n").forEach((text, row) => {
    for (const { index } of text.matchAll(/\w+/g)) {
      if (!hasRun[offset + index]) continue;
      const entry = map ? map.findEntry(row, index) : { generatedLine: row, originalLine: row };
      if (entry.generatedLine === row) lines.add(entry.originalLine + 1);
    }
    offset += text.length + 1;
  });
  return [...lines];
}

/** @param {string} code */
export function inlineMap(code) {
  const encoded = [...code.matchAll(INLINE_MAP)].at(-1)?.[1];
  return encoded && Buffer.from(encoded, "base64").toString();
}

/** @param {string} url */
export function pathOf(url) {
  return url.startsWith("file:///") ? fileURLToPath(url) : url;
}
