// The owner's page: the preview until the study opens, and then its progress. The secret is after the # of the link.

import { Api, el, trouble } from "./page.js";
import { preview } from "./preview.js";

const REFRESH_MS = 5000;
const STATES = { working: "At work", done: "Finished", left: "Left", headphones: "Stopped", quiz: "Stopped" };
const api = new Api(location.hash.slice(1), "The server does not answer. Trying again…");
const number = (value) => value.toLocaleString("en");
let timer, shown;

async function go(path, body) {
  clearTimeout(timer);
  try {
    const overview = await api.call(path, body);
    document.querySelector("#title").textContent = overview.title;
    if (overview.state === "preview") return preview(api, overview, () => go("open", true));
    if (shown !== (shown = JSON.stringify(overview))) document.querySelector("main").replaceChildren(...progress(overview));
    timer = setTimeout(() => go("overview"), REFRESH_MS);
  } catch (error) {
    trouble(error.message);
  }
}

function histogram({ spread, minimum }) {
  const most = Math.max(...spread);
  return el("div.histogram", {}, spread.map((clips, ratings) => {
    const bar = el(ratings < minimum ? "i.short" : "i");
    bar.style.height = `${(5 * clips) / most}rem`;
    return el("div", { title: `${clips} clips have ${ratings} ratings` }, el("small", {}, clips || ""), bar, el("span", {}, ratings));
  }));
}

function row(listener) {
  const verdict = listener.verdict ? "" : listener.reason ? "keep" : "exclude";
  const label = { "": "Undo", keep: "Keep", exclude: "Exclude" }[verdict];
  return el("tr", {},
    el("th", {}, `L${String(listener.id).padStart(4, "0")}`, el("small", {}, listener.external)),
    el("td", {}, STATES[listener.state], el("small.bad", {}, listener.reason)),
    el("td.n", {}, listener.trials),
    el("td.n.extra", {}, listener.catches ? `${listener.caught} of ${listener.catches}` : "–"),
    el("td.n.extra", {}, listener.median_ms === null ? "–" : `${(listener.median_ms / 1000).toFixed(1)} s`),
    el("td.n", {}, STATES[listener.state] !== "Stopped" && el("button.quiet", { onclick: () => go("verdict", { listener: listener.id, verdict }) }, label)));
}

function progress(overview) {
  const link = new URL(`../${overview.link}/`, location.href).href;
  const open = overview.state === "open";
  const figure = (value, label) => el("div", {}, el("strong", {}, number(value)), el("small", {}, label));
  const heads = [["th", "Listener"], ["th", "State"], ["th.n", "Trials"], ["th.n.extra", "Catch trials"], ["th.n.extra", "Median time"], ["th", ""]];
  return [
    el("section.card", {},
      el("div.spread", {},
        el("h1", {}, !open ? "The study is closed" : overview.full ? "The study is full" : "The study is open"),
        el("button", { onclick: () => go("open", !open) }, open ? "Close to new listeners" : "Open again")),
      el("p", {}, "Link for listeners: ", el("a", { href: link, target: "_blank" }, link)),
      el("p", {}, "Completion code: ", el("code", {}, overview.code))),
    el("section.card", {},
      el("div.figures", {},
        figure(overview.ratings, `of ${number(overview.wanted)} ratings`), figure(overview.finished, "finished"),
        figure(overview.working, "at work"), figure(overview.excluded, "excluded")),
      el("progress", { value: overview.ratings / overview.wanted || 0, "aria-label": "Ratings" }),
      el("h2", {}, "Clips by their number of ratings"),
      histogram(overview),
      el("p.soft", {}, `Pale bars are below the minimum of ${overview.minimum}.`,
        overview.inaudible > 0 && ` ${overview.inaudible} that listeners could not hear are no longer dealt out.`,
        overview.withheld > 0 && ` ${overview.withheld} are withheld, for lack of consent or because the study has changed.`)),
    el("section.card", {},
      el("h2", {}, "Listeners"),
      overview.listeners.length
        ? el("table", {}, el("thead", {}, el("tr", {}, heads.map(([tag, text]) => el(tag, {}, text)))), el("tbody", {}, overview.listeners.map(row)))
        : el("p.soft", {}, "Nobody has started yet.")),
  ];
}

go("overview");
