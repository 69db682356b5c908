// Decides which arguments a function is given, and refuses a function that they do not suit.
"use strict";

/**
 * @typedef {(...args: unknown[]) => unknown} Served
 */

/**
 * Returns the text of each of a function's parameters, or undefined if its source does not show them.
 * @param {Served} served
 * @returns {string[] | undefined}
 */
const parametersOf = (served) => {
  const source = String(served).replace(/"(\\.|[^"\\])*"|'(\\.|[^'\\])*'|`(\\.|[^`\\])*`|\/\*[^]*?\*\/|\/\/.*/g, " ");
  if (source.includes("[native code]") || /\barguments\b/.test(source)) return undefined;
  const alone = /^(?:async\s+)?([\w$]+)\s*=>/.exec(source);
  if (alone) return [alone[1]];
  const parameters = [""];
  let depth = 0;
  for (const character of source.slice(source.indexOf("(") + 1)) {
    if ("([{".includes(character)) depth++;
    if (")]}".includes(character)) depth--;
    if (depth < 0) break;
    if (depth === 0 && character === ",") parameters.push("");
    else parameters[parameters.length - 1] += character;
  }
  const listed = parameters.map((parameter) => parameter.trim()).filter(Boolean);
  return listed.some((parameter) => parameter.startsWith("...")) ? undefined : listed;
};

/**
 * Reports whether a parameter is a plain name, whose last word is one of those that a pattern matches.
 * @param {string} name
 * @param {string} lastWords
 */
const isNamed = (name, lastWords) => {
  const lastWord = name.replace(/.*(_|(?=[A-Z][a-z]|(?<=[a-z])[A-Z]))/, "").toLowerCase();
  return /^[a-z][\w$]*$/i.test(name) && new RegExp(lastWords).test(lastWord);
};

/**
 * Refuses a judge or a metric that would be given an object where it wants a text.
 * @param {string[]} parameters
 * @param {string} notView
 */
const checkView = (parameters, notView) => {
  const at = parameters.slice(0, 2).findIndex((name) => isNamed(name, notView));
  if (at >= 0) {
    throw (
      `its parameter ${parameters[at]} would be given ${at === 0 ? "the whole view" : "the criterion"}, ` +
      "which is an object: take what you need from the view, as in ({ output, reference })"
    );
  }
};

/**
 * Refuses a second parameter that would be given the context, and plainly wants something else.
 * @param {string} name
 * @param {string} notContext
 */
const checkContext = (name, notContext) => {
  if (isNamed(name, notContext)) {
    throw (
      `its second parameter, ${name}, would be given the context, which is an object: ` +
      `write { ${name} } in its place to take that member of the context or of options, or give it a default`
    );
  }
};

/**
 * Returns the arguments with the options as members of the second, and alone as the third.
 * @param {unknown[]} args
 * @param {Record<string, unknown>} options
 * @returns {unknown[]}
 */
const withOptions = ([first, second], options) => {
  // Each call has its own copy, so that a function which changes one does not affect the next case.
  const copy = structuredClone(options);
  return [first, Object.assign(second ?? {}, copy), copy];
};

/**
 * Returns a caller that passes as many arguments as the function asks for.
 * @param {Served} served
 * @param {unknown} owner
 * @param {import("./loading.cjs").Settings} settings
 * @returns {(args: unknown[]) => unknown}
 */
const adapt = (served, owner, { options, not_context: notContext, not_view: notView }) => {
  const parameters = parametersOf(served);
  const second = parameters?.[1] ?? "";
  if (notContext) checkContext(second, notContext);
  if (notView) checkView(parameters ?? [], notView);
  // A parameter with a default is not counted in length, and keeps it
  // unless its name asks for our second argument.
  const asksByName = /^[^)]*,\s*(context|ctx|criterion)\s*=/.test(String(served));
  if (options && Object.keys(options).length > 0) {
    const hasOtherDefault = /^[\w$]+\s*=(?!\s*\{)/.test(second) && !asksByName;
    if (parameters && (second === "" || hasOtherDefault)) {
      throw `it has no parameter for options: take them from the second, as in (input, { ${Object.keys(options).join(", ")} })`;
    }
    return (args) => served.apply(owner, withOptions(args, options));
  }
  const count = asksByName || served.length === 0 ? Infinity : served.length;
  return (args) => served.apply(owner, args.slice(0, count));
};

module.exports = { adapt };
