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

/** Resolves to the decoded answer. Rejects with an error whose message is meant for the reader. */
export async function call(method, path, body, signal) {
  const isJson = body !== undefined && !(body instanceof FormData || body instanceof Blob);
  const content = isJson ? { body: JSON.stringify(body), headers: { "content-type": "application/json" } } : { body };
  const response = await fetch(path, { method, signal, ...content }).catch((error) => {
    throw signal?.aborted ? error : new Error("The server cannot be reached.");
  });
  if (response.status === 401) location.reload(); // which shows the sign-in page
  const answer = response.headers.get("content-type")?.includes("json")
    ? parse((await response.text()) || "null")
    : null;
  if (response.ok) return answer;
  const cause = answer?.detail ?? `the server answered HTTP ${response.status}`;
  throw Object.assign(new Error(cause.charAt(0).toUpperCase() + cause.slice(1)), { status: response.status });
}

export const get = (path, query) => call("GET", withQuery(path, query));
export const post = (path, body, signal) => call("POST", path, body, signal);

export function nullIfMissing(error) {
  if (error.status !== 404) throw error;
  return null;
}

/** A document of the stream. One that the filter no longer holds is made from what is known of it. */
export async function streamDocument({ id, title, url, snippet }) {
  const held = await get(`api/documents/${encodeURIComponent(id)}`).catch(nullIfMissing);
  return held ?? { id, title, url, text: snippet, partial: true };
}
