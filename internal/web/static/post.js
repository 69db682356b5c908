/** An answer from the server that says no. */
export class Refusal extends Error {
  /**
   * @param {string} message
   * @param {number} status 422 means that sending the same again cannot help.
   */
  constructor(message, status) {
    super(message);
    this.status = status;
  }
}

/**
 * Sends fields to an action and returns its JSON.
 * @param {string} path
 * @param {URLSearchParams} fields
 * @returns {Promise<any>}
 */
export async function post(path, fields) {
  const response = await fetch(path, { method: "POST", body: fields, headers: { Accept: "application/json" } });
  const isJSON = response.headers.get("Content-Type") === "application/json";
  const reply = isJSON ? await response.json() : { error: { message: await response.text() } };
  if (response.ok) return reply;
  throw new Refusal(reply.error.message.trim(), response.status);
}

/**
 * Says why a request failed.
 * @param {unknown} error
 */
export function reason(error) {
  return error instanceof Refusal ? error.message : "the server cannot be reached";
}
