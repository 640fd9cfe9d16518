// The listener's page. The server says which step comes next, and this shows it.

import { form } from "./form.js";
import { Api, el, prose, Refusal, show, trouble } from "./page.js";
import { identity, isPreview, wayBack } from "./platforms.js";

const slot = `loquela:${location.pathname}:${identity.platform}:${identity.id}`;

/** Storage may be refused inside a frame; then the visit lasts as long as the page. */
function stored(action, ...values) {
  try {
    return localStorage[action](slot, ...values);
  } catch {
    return null;
  }
}

const fresh = [...crypto.getRandomValues(new Uint8Array(24))].map((byte) => byte.toString(16).padStart(2, "0")).join("");
const api = new Api(stored("getItem") ?? fresh, "…");
const study = await api.call("study");
const wording = study.page;
const [count, progress, help, dialog] = ["#count", "#progress", "#help", "dialog"].map((name) => document.querySelector(name));

api.offline = wording.offline;
document.documentElement.lang = study.language;
document.title = document.querySelector("#title").textContent = study.title;
help.textContent = wording.instructions;
help.onclick = () => dialog.showModal();

function message(title, text, ...rest) {
  show(el("section.card.message", {}, el("h1", {}, title), el("p", {}, text), rest));
}

function ending(step) {
  const again = () => (stored("removeItem"), location.reload());
  message(wording[step.kind], wording[`${step.kind}_text`],
    step.code && el("p.code", {}, el("small", {}, wording.code), el("strong", {}, step.code)),
    step.code && wayBack(step.code, wording),
    !identity.id && step.kind === "done" && el("button.quiet", { onclick: again }, wording.another));
}

function content(step) {
  const block = study.blocks[step.block];
  const sounds = (parts) => () => Promise.all([...Array(parts).keys()].map((part) => api.sound(`${step.position}/${part}`)));
  const again = (text) => step.again && step.done === 0 && el("p.again", {}, text);
  if (step.kind === "headphones") {
    return {
      top: [el("h1", {}, wording.headphones), again(wording.headphones_again), el("p", {}, wording.headphones_help)],
      questions: [{ id: "tone", prompt: wording.headphones_prompt, options: [wording.tone_1, wording.tone_2, wording.tone_3] }],
      load: sounds(1),
    };
  }
  if (step.kind === "quiz") {
    return { top: [el("h1", {}, wording.quiz), again(wording.quiz_again), prose(study.instructions)], questions: study.quiz };
  }
  if (step.kind === "intro") {
    const general = !block.instructions || (step.done === 0 && !study.quiz.length);
    return { top: [el("h1", {}, wording.instructions), general && prose(study.instructions), prose(block.instructions)], questions: [] };
  }
  const lines = step.words.some((word) => word.endsWith("\n"));
  return {
    top: [
      el("p.tags", {}, step.kind === "practice" && el("b", {}, wording.practice), step.speaker && el("span", {}, step.speaker)),
      step.words.length > 0 && el(lines ? "p.said.lines" : "p.said", {}, step.words.join(lines ? "" : " ")),
    ],
    questions: block.questions.filter((question) => step.words.length || !question.needs_text),
    words: step.words,
    load: study.parts ? sounds(study.parts) : null,
  };
}

function render(step) {
  const counted = ["headphones", "practice", "trial"].includes(step.kind);
  document.onkeydown = null;
  document.body.dataset.step = step.kind;
  document.body.dataset.position = step.position ?? "";
  count.textContent = counted ? wording.progress.replace("{done}", step.done + 1).replace("{total}", step.total) : "";
  Object.assign(progress, { hidden: !counted, value: counted ? step.done / step.total : 0 });
  help.hidden = !["practice", "trial"].includes(step.kind);
  if (step.position === undefined) return ending(step);
  dialog.replaceChildren(el("h1", {}, wording.instructions), prose(study.instructions), prose(study.blocks[step.block].instructions),
    el("div.actions", {}, el("button.primary", { onclick: () => dialog.close() }, wording.close)));
  show(form({ ...content(step), wording, send: (reply) => go("answer", { position: step.position, ...reply }) }));
}

async function go(path, body) {
  try {
    render(await api.call(path, body));
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    if (path === "step" && error.status === 401) welcome();
    else if (["closed", "taken"].includes(error.message)) message(wording[error.message], wording[`${error.message}_text`]);
    else trouble(wording.failed);
  }
}

function welcome() {
  const agree = () => {
    stored("setItem", api.token);
    go("join", { consent: true, ...identity });
  };
  document.body.dataset.step = "consent";
  show(el("section.card", {}, el("h1", {}, study.title), prose(study.consent), isPreview && prose(study.instructions)),
    isPreview
      ? el("p.notice", {}, wording.preview)
      : el("div.actions", {},
        el("button.quiet", { onclick: () => message(wording.done, wording.declined) }, wording.decline),
        el("button.primary", { onclick: agree }, wording.agree)));
}

if (api.token === fresh) welcome();
else go("step");
