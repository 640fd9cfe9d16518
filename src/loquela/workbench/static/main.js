// The frame around every page, and which page an address shows.

import { loadStudy, preferences, session } from "./api.js";
import { ask, button, empty, fill, h, icon, toast } from "./dom.js";
import { showRecording } from "./recording.js";
import { showAgreement } from "./study/agreement.js";
import { showRecordings } from "./study/recordings.js";
import { showResults } from "./study/results.js";
import { showWelcome } from "./study/welcome.js";

const PAGES = { recordings: showRecordings, results: showResults, agreement: showAgreement, r: showRecording };
const [top, page] = ["top", "page"].map((id) => document.getElementById(id));
let leaving = new AbortController();

async function changeAuthor() {
  const hint = "It is stored with your corrections and labels. Each annotator needs a name of their own.";
  const options = {
    value: session.named || !session.study.blind ? session.author : "",
    hint,
    required: true,
    maxLength: 80,
    confirm: "Continue",
  };
  const name = await ask("Who is working?", "Your name or initials", options);
  if (!name) return;
  Object.assign(session, { author: name, named: true });
  if (!session.study.blind) preferences.author = name;
  show();
}

function drawTop(current) {
  const { open, title, blind } = session.study;
  const link = (name, text) => h("a", { href: `#/${name}`, "aria-current": name === current ? "page" : null }, text);
  fill(
    top,
    h("a.brand", { href: "#/" }, h("img", { src: "static/icon.svg", alt: "" }), "Loquela"),
    open && h("span.study", blind ? "Blind annotation" : title),
    open &&
      h(
        "nav",
        { "aria-label": "Study" },
        link("recordings", "Recordings"),
        !blind && [link("results", "Results"), link("agreement", "Agreement")],
      ),
    h("span.spacer"),
    h("button.quiet", { title: "Change who is working", onclick: changeAuthor }, icon("person"), session.author),
  );
}

async function show() {
  leaving.abort();
  const { signal } = (leaving = new AbortController());
  const [name, ...rest] = location.hash.slice(2).split("/");
  const current = name in PAGES ? name : "recordings";
  try {
    if (current !== "r" || !session.study) await loadStudy();
    if (signal.aborted) return;
    drawTop(current);
    document.title = session.study.open ? `${session.study.title} · Loquela` : "Loquela";
    page.className = current;
    await (session.study.open ? PAGES[current] : showWelcome)(page, signal, ...rest);
  } catch (error) {
    if (!signal.aborted) fill(page, empty("text", "This cannot be shown", error.message, button("Try again", show)));
  }
}

addEventListener("hashchange", show);
addEventListener("unhandledrejection", (event) => toast(event.reason?.message ?? "Something went wrong.", "error"));
// A file dropped beside the mark must not take the page's place.
for (const type of ["dragover", "drop"]) {
  addEventListener(type, (event) => event.dataTransfer.types.includes("Files") && event.preventDefault());
}
await show();
while (session.study?.blind && !session.named) await changeAuthor();
