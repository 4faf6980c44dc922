// Requests to the server. Paths are relative, so that the dashboard also works below a proxy's prefix.

export function withQuery(path, query = {}) {
  const given = new URLSearchParams(Object.entries(query).filter(([, value]) => value != null));
  return given.size ? `${path}?${given}` : path;
}

export const profilePath = (id) => `api/profiles/${encodeURIComponent(id)}`;
export const libraryPath = (name) => `api/libraries/${encodeURIComponent(name)}`;

// JavaScript's numbers cannot hold every 64-bit id. The server takes an id's digits for the same id.
function keepLargeIds(_key, value, context) {
  return Number.isInteger(value) && !Number.isSafeInteger(value) && context ? context.source : value;
}

export const parse = (text) => (/\d{16}/.test(text) ? JSON.parse(text, keepLargeIds) : JSON.parse(text));

const PATIENCE_MS = 15_000;
const SLOW_PATIENCE_MS = 600_000;
const SLOW = /^api\/(libraries|topics|files|preview|destinations\/.*\/test)|^api\/(decisions|recent)\?(.*&)?q=/;

/** The whole answer, or an error once the path's time is up: a frozen server must not look like a quiet one. */
async function fetchInTime(path, { signal, ...request }) {
  const late = new AbortController();
  const timer = setTimeout(() => late.abort(), SLOW.test(path) ? SLOW_PATIENCE_MS : PATIENCE_MS);
  try {
    const response = await fetch(path, { ...request, signal: AbortSignal.any([late.signal, signal ?? late.signal]) });
    return [response, await response.text()];
  } catch (error) {
    if (signal?.aborted) throw error;
    throw new Error(late.signal.aborted ? "The server does not answer." : "The server cannot be reached.");
  } finally {
    clearTimeout(timer);
  }
}

/** Resolves to the decoded `answer` and its `version`. Rejects with an error whose message is meant for the reader. */
export async function exchange(method, path, { body, signal, headers } = {}) {
  const isJson = body !== undefined && !(body instanceof FormData || body instanceof Blob);
  const json = isJson && { body: JSON.stringify(body), headers: { "content-type": "application/json", ...headers } };
  const [response, text] = await fetchInTime(path, { method, signal, body, headers, ...json });
  if (response.status === 401) location.reload(); // which shows the sign-in page
  const answer = response.headers.get("content-type")?.includes("json") ? parse(text || "null") : null;
  if (response.ok) return { answer, version: response.headers.get("etag") };
  const cause = answer?.detail ?? `the server answered HTTP ${response.status}`;
  throw Object.assign(new Error(cause.charAt(0).toUpperCase() + cause.slice(1)), { status: response.status });
}

export const call = async (method, path, body, signal) => (await exchange(method, path, { body, signal })).answer;
export const get = (path, query) => call("GET", withQuery(path, query));
export const post = (path, body, signal) => call("POST", path, body, signal);

/** For each passage, the spans of its `title` and `text` that a query matches. A text is readable without them. */
export const highlights = async (query, passages) =>
  query ? post("api/highlights", { query, passages }).catch(() => []) : [];

export function nullIfMissing(error) {
  if (error.status !== 404) throw error;
  return null;
}

/** A document of the stream. One that the filter no longer holds is made from what is known of it. */
export async function streamDocument({ id, title, url, snippet }) {
  const held = await get(`api/documents/${encodeURIComponent(id)}`).catch(nullIfMissing);
  return held ?? { id, title, url, text: snippet, partial: true };
}
