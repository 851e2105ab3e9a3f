// Calling the server. Addresses are relative, so each one carries the token in the page's own.

const GONE =
  "cfsim web is not answering. Your games are saved: start it again, and open the address that it prints.";

export class Refusal extends Error {
  /**
   * @param {string} message
   * @param {number} status
   */
  constructor(message, status) {
    super(message);
    this.isOutOfDate = status === 409;
  }
}

/**
 * @template {keyof Calls} Name
 * @param {Name} name
 * @param {Calls[Name][0]} request
 * @param {AbortSignal} [signal]
 * @returns {Promise<Calls[Name][1]>}
 */
export async function call(name, request, signal) {
  const headers = { "content-type": "application/json" };
  const options = { method: "POST", headers, body: JSON.stringify(request), signal };
  const response = await fetch(`api/${name}`, options).catch(() => null);
  const answer = await response?.json().catch(() => undefined);
  signal?.throwIfAborted();
  if (!response || answer === undefined) throw new Refusal(GONE, 0);
  if (!response.ok) throw new Refusal(answer.error, response.status);
  return answer;
}

/** Make a key by which the server recognises a repeated request. */
export function newKey() {
  return crypto.getRandomValues(new Uint32Array(3)).join("-");
}

/**
 * @param {number} milliseconds
 * @returns {Promise<void>}
 */
export function pause(milliseconds) {
  return new Promise((resolve) => setTimeout(resolve, milliseconds));
}
