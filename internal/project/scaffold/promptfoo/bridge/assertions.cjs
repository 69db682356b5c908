// Lets assay run assertions that were written for promptfoo.
"use strict";

const fs = require("node:fs");
const path = require("node:path");
const { isDeepStrictEqual } = require("node:util");
const { callProvider } = require("./arms.cjs");
const { asText, callPython, functionOf, mapTexts, parsed, returning, transformed, variables, withEnvironment } = require("./code.cjs");

/**
 * @typedef {import("./code.cjs").Data} Data
 * @typedef {{pass: boolean, score: number, reason: string, unknown?: string}} Grade
 */

const REPLY_KEYS = ["prompt", "provider", "providerResponse", "metadata"];
const NEVER_GIVEN = ["logProbs", "trace"];

/** Returns the first JSON object in a text. @param {string} text */
const firstObject = (text) => {
  for (const { index: start } of text.matchAll(/\{\s*["}]/g)) {
    for (const { index } of text.slice(start).matchAll(/\}/g)) {
      const object = parsed(text.slice(start, start + index + 1));
      if (object) return object;
    }
  }
  return undefined;
};

/** @type {(type: string, text: string, value: any) => boolean} */
const holds = (type, text, value) => {
  switch (type) {
    case "equals":
      return typeof value === "object" ? isDeepStrictEqual(value, parsed(text)) : String(value) === text;
    case "starts-with":
      return text.startsWith(value);
    case "regex":
      return new RegExp(value).test(text);
    case "is-json":
      return parsed(text) !== undefined;
    case "contains-json":
      return firstObject(text) !== undefined;
    case "word-count": {
      const count = text.match(/\S+/g)?.length ?? 0;
      return typeof value === "object" ? count >= (value.min ?? 0) && count <= (value.max ?? Infinity) : count === Number(value);
    }
  }
  if (!/^i?contains(-any|-all)?$/.test(type)) throw new Error(`there is no assertion of the type ${type}`);
  /** @param {string} needle */
  const found = (needle) => (type.startsWith("i") ? text.toLowerCase().includes(needle.toLowerCase()) : text.includes(needle));
  return type.endsWith("-any") ? value.some(found) : value.every(found);
};

/** @type {(result: any, assertion: Data) => Grade} */
const readResult = (result, { not = false, threshold }) => {
  if (typeof result === "boolean") return { pass: result !== not, score: Number(result !== not), reason: `gave ${result}` };
  if (typeof result === "number" && Number.isFinite(result)) {
    return { pass: (threshold === undefined ? result > 0 : result >= threshold) !== not, score: result, reason: `gave ${result}` };
  }
  if (typeof result?.pass !== "boolean") throw new Error("an assertion must return a boolean, a number or {pass, score, reason}");
  return { pass: result.pass !== not, score: result.score ?? Number(result.pass), reason: String(result.reason ?? "") };
};

/** @type {(set: Data, output: unknown, given: Data) => Promise<Grade>} */
const gradeSet = async (set, output, given) => {
  const grades = [];
  let [sum, weights] = [0, 0];
  for (const member of set.members ?? []) {
    const graded = await grade(member, output, given);
    grades.push({ ...graded, pass: graded.pass || member.weight === 0 });
    sum += graded.score * member.weight;
    weights += member.weight;
  }
  const score = weights > 0 ? sum / weights : 0;
  const pass = set.threshold === undefined ? grades.every((graded) => graded.pass) : score >= set.threshold;
  return { pass, score, reason: `the score is ${score}`, unknown: grades.find((graded) => graded.unknown)?.unknown };
};

/** Asks the assertion's judge. A call that fails is an error of the run. @type {(assertion: Data, text: string, vars: Data) => Promise<Grade>} */
const askJudge = async ({ grader, value, threshold, not = false }, text, vars) => {
  const prompt = asText(mapTexts(value, (template) => template.replaceAll("{{output}}", () => text)));
  const reply = await callProvider(grader, vars, prompt);
  if (reply.error) throw new Error(`the judge ${grader.id} failed: ${asText(reply.error)}`);
  const said = firstObject(asText(reply.output).replace(/^\s*<think>.*?<\/think>/s, "")) ?? {};
  const scored = Number.isFinite(said.score);
  if (typeof said.pass !== "boolean" && !(scored && threshold !== undefined)) {
    return { pass: false, score: 0, reason: "", unknown: "the judge's reply has no pass, nor a score to hold against a threshold" };
  }
  const score = scored ? said.score : Number(said.pass);
  const pass = said.pass !== false && score >= (threshold ?? -Infinity);
  return { pass: pass !== not, score: not ? 1 - score : score, reason: String(said.reason ?? "") };
};

/** @type {(assertion: Data, output: unknown, given: Data) => Promise<Grade>} */
const grade = async (assertion, output, given) => {
  if (assertion.type === "assert-set") return gradeSet(assertion, output, given);
  let unknown = "";
  /** @type {Data} */
  const context = { ...structuredClone(given), config: withEnvironment(assertion.config) };
  for (const key of "providerResponse" in given ? NEVER_GIVEN : [...REPLY_KEYS, ...NEVER_GIVEN]) {
    Object.defineProperty(context, key, { get: () => void (unknown = `it reads context.${key}, which it is not given`) });
  }
  // Code that cannot be loaded is an error of the run. Code that throws fails the case, with or without not-.
  const run = assertion.type === "javascript" && (await functionOf(returning(assertion.code), "", ["output", "context"]));
  for (const code of assertion.transforms ?? []) await functionOf(code, "");
  try {
    output = await transformed(assertion.transforms, output, context);
    if (assertion.type === "finish-reason") {
      return { ...readResult(context.providerResponse?.finishReason?.toLowerCase() === assertion.value.toLowerCase(), assertion), unknown };
    }
    if (assertion.type !== "python" && !assertion.grader) {
      const result = run ? await run(output, context) : holds(assertion.type, asText(output), assertion.value);
      return { ...readResult(result, assertion), unknown };
    }
  } catch (error) {
    return { pass: false, score: 0, reason: String(error), unknown };
  }
  const graded = assertion.grader
    ? await askJudge(assertion, asText(output), given.vars)
    : callPython({ name: "get_assert", code: assertion.code, assertion, arguments: [output, context] });
  return { ...graded, unknown: unknown || graded.unknown };
};

/** @type {Data | undefined} */
let assertions;

/** Runs the assertions that a case names. @type {(view: Data) => Promise<Data>} */
const check = async (view) => {
  const all = (assertions ??= JSON.parse(fs.readFileSync(path.join(__dirname, "assertions.json"), "utf8")));
  const vars = variables(view.input);
  const told = view.metadata._meta ?? {};
  /** @type {Data} */
  let verdict = { verdict: "PASS" };
  for (const name of view.metadata.javascript_assertions) {
    const output = told.output_is_text === false ? JSON.parse(view.output) : view.output;
    const { pass, reason, unknown } = await grade(all[name], output, { ...told.context, vars, test: { ...view.metadata.test, vars } });
    const what = all[name].code?.source?.trim().slice(0, 80) ?? name;
    if (unknown) verdict = { verdict: "UNKNOWN", reason: `${what}: ${unknown}` };
    else if (!pass) return { verdict: "FAIL", reason: `${what}: ${reason}` };
  }
  return verdict;
};

module.exports = { check };
