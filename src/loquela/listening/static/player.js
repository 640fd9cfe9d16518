// Plays the sounds of one clip in turn. There is no seeking, so reaching the end means that all was played.

import { el } from "./page.js";

// One element for the whole visit: once a tap has started it, phones let it play the later clips unasked.
const audio = new Audio();
const GAP_MS = 500;
let active = null;

export class Player {
  plays = 0;
  #urls = [];
  #part = 0;
  #timer = 0;

  constructor(load, words, onHeard) {
    Player.stop();
    active = this;
    Object.assign(this, { load, words, onHeard });
    this.button = el("button.play", { type: "button", onclick: () => this.toggle() });
    this.bar = el("progress", { value: 0, "aria-hidden": true });
    this.status = el("p.status", { role: "status" });
    this.node = el("div.player", {}, this.button, el("div", {}, this.bar, this.status));
    audio.onended = () => this.#ended();
    audio.onerror = () => this.#set("failed");
    audio.onpause = () => this.state === "playing" && audio.paused && !audio.ended && this.#set("paused");
    audio.ontimeupdate = () => {
      if (this.state === "playing") this.bar.value = (this.#part + (audio.currentTime / audio.duration || 0)) / this.#urls.length;
    };
    this.#fetch();
  }

  static stop() {
    if (!active) return;
    clearTimeout(active.#timer);
    active.#urls.forEach(URL.revokeObjectURL);
    active = audio.onended = audio.onerror = audio.onpause = audio.ontimeupdate = null;
    audio.pause();
  }

  #set(state) {
    const { words } = this;
    this.state = this.node.dataset.state = state;
    const labels = { loading: words.loading, failed: words.retry, playing: words.pause, gap: words.pause };
    this.button.textContent = labels[state] ?? (state === "ready" && this.plays ? words.again : words.play);
    this.button.disabled = state === "loading";
    this.status.textContent = state === "failed" ? words.load_failed : this.plays ? "" : words.listen_first;
  }

  async #fetch() {
    this.#set("loading");
    try {
      const blobs = await this.load();
      if (active !== this) return;
      this.#urls = blobs.map((blob) => URL.createObjectURL(blob));
      this.#start(0);
    } catch {
      this.#set("failed");
    }
  }

  #start(part) {
    this.#part = part;
    audio.src = this.#urls[part];
    this.#resume();
  }

  #resume() {
    this.#set("playing");
    audio.play().catch((error) => {
      // A browser that blocks autoplay leaves the start to a click.
      if (active === this && error.name !== "AbortError") this.#set(error.name === "NotAllowedError" ? "paused" : "failed");
    });
  }

  #ended() {
    if (this.#part + 1 < this.#urls.length) {
      this.#set("gap");
      this.#timer = setTimeout(() => this.#start(this.#part + 1), GAP_MS);
      return;
    }
    this.plays += 1;
    this.bar.value = 1;
    this.#set("ready");
    this.onHeard();
  }

  toggle() {
    if (this.state === "failed") this.#fetch();
    else if (this.state === "ready") this.#start(0);
    else if (this.state === "paused") this.#resume();
    else if (this.state === "playing") audio.pause();
  }
}
