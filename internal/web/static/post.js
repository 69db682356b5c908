/** An answer from the server that says no. Sending the same again will not help. */
export class Refusal extends Error {}

/**
 * Sends fields to an action and returns its JSON.
 * @param {string} path
 * @param {URLSearchParams} fields
 * @returns {Promise<any>}
 */
export async function post(path, fields) {
  const response = await fetch(path, { method: "POST", body: fields, headers: { Accept: "application/json" } });
  const isJSON = response.headers.get("Content-Type") === "application/json";
  const reply = isJSON ? await response.json() : { error: await response.text() };
  if (response.ok) return reply;
  throw response.status < 500 ? new Refusal(reply.error) : new Error(reply.error);
}

/**
 * Says why a request failed.
 * @param {unknown} error
 */
export function reason(error) {
  return error instanceof Error && !(error instanceof TypeError) ? error.message : "the server cannot be reached";
}
