// Finishes the runs and streams that SDKs return, and finds their answers.
// Only what is not plain data is handled here: assay itself reads replies and their events.
"use strict";

// The members under which assay looks for a run's answer, and for the events of a stream.
const ANSWER = "_answer";
const EVENTS = "_events";

/**
 * Reads a result of the AI SDK's generateText, streamText, generateObject or streamObject.
 * @param {any} result
 * @returns {Promise<Record<string, unknown>>} its answer, and the members that a path may name
 */
const readGenerated = async (result) => {
  // Only fullStream has the errors.
  for await (const part of result.fullStream ?? []) {
    if (part.type === "error") throw part.error;
    if (part.type === "abort") throw new Error("the stream was aborted");
  }
  const text = await result.text;
  const object = await result.object;
  let output = object ?? text;
  try {
    output = (await result.output) ?? output;
  } catch {
    // It throws unless the model ended by answering, and the text is then all that there is.
  }
  const stop = await result.finishReason;
  return { [ANSWER]: { output, stop }, text, object, output, sources: await result.sources };
};

/**
 * Returns a promise of the data in a library's result, or undefined for any other object.
 * @param {any} value
 * @returns {Promise<unknown> | undefined}
 */
const unwrap = (value) => {
  if ("textStream" in value && "fullStream" in value) return readGenerated(value);
  const isInstance = Object.getPrototypeOf(value) !== Object.prototype;
  if (isInstance && "finishReason" in value && "warnings" in value && "providerMetadata" in value) return readGenerated(value);
  // The helpers of OpenAI's and Anthropic's SDKs, such as stream and runTools.
  const method = ["finalChatCompletion", "finalResponse", "finalMessage", "runUntilDone"].find((name) => typeof value[name] === "function");
  return method === undefined ? undefined : value[method]();
};

module.exports = { ANSWER, EVENTS, unwrap };
