// Calls to the server, and what this browser remembers.

const DEFAULTS = { author: "", style: "", autoplay: true, volume: 1 };

export const preferences = new Proxy(DEFAULTS, {
  get: (defaults, name) => JSON.parse(localStorage.getItem(`loquela.${name}`)) ?? defaults[name],
  set: (_, name, value) => (localStorage.setItem(`loquela.${name}`, JSON.stringify(value)), true),
});

/** The author is fixed for the tab, so that a name given in another cannot take over this one's labels. */
export const session = { base: location.pathname, author: preferences.author, study: null };

export class Refusal extends Error {
  constructor(message, status) {
    super(message);
    this.status = status;
  }

  /** Nothing is wrong with the request: the server is away, has been restarted, or cannot write. */
  get passing() {
    return [0, 403, 503].includes(this.status);
  }
}

export const address = (path) => `${session.base}api/${path}`;

export const headers = () => ({ "x-author": encodeURIComponent(session.author) });

export async function request(path, method = "GET", body = undefined, signal = undefined) {
  let response;
  try {
    const json = body === undefined ? {} : { "content-type": "application/json" };
    const options = { method, signal, headers: { ...headers(), ...json }, body: JSON.stringify(body) };
    response = await fetch(address(path), options);
  } catch {
    throw new Refusal("Loquela does not answer. It may have been closed.", 0);
  }
  if (response.ok) return response;
  const text = await response.text();
  const json = response.headers.get("content-type")?.includes("json");
  throw new Refusal(json ? String(JSON.parse(text).detail) : text, response.status);
}

export async function call(path, method, body) {
  const response = await request(path, method, body);
  return response.json().catch(() => Promise.reject(new Refusal("Loquela's answer broke off.", 0)));
}

export async function loadStudy() {
  session.study = await call("study");
  session.author ||= session.study.login;
  return session.study;
}

/** Fetches a file before offering it, so that a refusal is shown rather than saved. */
export async function download(path) {
  const response = await request(path);
  const name = decodeURIComponent(response.headers.get("content-disposition").split("''")[1]);
  const href = URL.createObjectURL(await response.blob());
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
  return decodeURIComponent(response.headers.get("x-note") ?? "");
}

/** Runs `work` now and then every so often, never twice at once, until the signal aborts. */
export function poll(work, milliseconds, signal) {
  const round = async () => {
    if (signal.aborted) return;
    if (!document.hidden) await work().catch(() => {});
    setTimeout(round, milliseconds);
  };
  round();
}
