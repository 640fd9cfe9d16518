// Building elements and talking to the server. Text only ever enters the page as text.

export function el(spec, properties = {}, ...children) {
  const [tag, ...classes] = spec.split(".");
  const node = document.createElement(tag);
  node.classList.add(...classes);
  for (const [name, value] of Object.entries(properties)) {
    if (name.includes("-") || name === "role") node.setAttribute(name, value);
    else node[name] = value;
  }
  node.append(...children.flat().filter((child) => child || child === 0));
  return node;
}

/** Paragraphs, and lists where lines begin with a dash. */
export function prose(text) {
  const parts = text.trim().split(/\n\s*\n/).filter(Boolean);
  return el("div.prose", {}, parts.map((part) =>
    part.startsWith("- ")
      ? el("ul", {}, part.slice(2).split(/\n- /).map((item) => el("li", {}, item)))
      : el("p", {}, part)));
}

export function show(...children) {
  const main = document.querySelector("main");
  main.replaceChildren(...children.flat().filter(Boolean));
  main.tabIndex = -1;
  main.focus({ preventScroll: true });
  scrollTo(0, 0);
}

export function trouble(text = "") {
  Object.assign(document.querySelector("#trouble"), { textContent: text, hidden: !text });
}

export class Refusal extends Error {
  constructor(status, detail) {
    super(detail);
    this.status = status;
  }
}

export class Api {
  constructor(token, offline) {
    Object.assign(this, { token, offline });
  }

  #fetch(path, body) {
    const request = { headers: { authorization: `Bearer ${this.token}` } };
    if (body !== undefined) Object.assign(request, { method: "POST", body: JSON.stringify(body) });
    if (!path.startsWith("sound")) request.signal = AbortSignal.timeout?.(15000);
    return fetch(path, request);
  }

  /** Sends until the server has answered. It counts a repeated request once. */
  async call(path, body) {
    for (let wait = 300; ; wait = Math.min(2 * wait, 5000)) {
      try {
        const reply = await this.#fetch(path, body);
        if (reply.status < 500 && reply.status !== 429) {
          const value = await reply.json().catch((error) => (reply.ok ? Promise.reject(error) : {}));
          trouble();
          if (reply.ok) return value;
          throw new Refusal(reply.status, value.detail);
        }
      } catch (error) {
        if (error instanceof Refusal) throw error;
      }
      trouble(this.offline);
      await new Promise((resume) => setTimeout(resume, wait));
    }
  }

  async sound(path) {
    const reply = await this.#fetch(`sound/${path}`);
    if (!reply.ok) throw new Refusal(reply.status);
    return reply.blob();
  }
}
