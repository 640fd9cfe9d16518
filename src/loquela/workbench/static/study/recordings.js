// The study's recordings, and how far each has come.

import { call, loadStudy, session } from "../api.js";
import { button, counted, dialog, field, fill, h, icon, select, table } from "../dom.js";
import { TITLES, editDetails } from "./details.js";
import { jobLine, underWay, watchJobs } from "./jobs.js";
import { addFiles, askTranscribe } from "./upload.js";

const STATUSES = {
  none: "No transcript",
  typed: "Typed",
  prompt: "Read from a text",
  drafted: "Drafted",
  checked: "Checked",
};
const FIRST_SHOWN = 300;

export function statusBadge({ status, utterances, drafted }) {
  const text = STATUSES[status] ?? `Partly checked: ${utterances - drafted} of ${utterances}`;
  return h("span.badge", { class: status.replace(" ", "-") }, text);
}

function giveCorrections(orphan) {
  const free = session.study.recordings.filter(({ edited }) => !edited);
  const choice = select(
    free.map(({ code, name }) => [code, name]),
    { required: true },
  );
  const submit = () => call(`r/${choice.value}/adopt`, "POST", orphan);
  return dialog(`Corrections of ${orphan}`, field("They belong to", choice), { confirm: "Give them to it", submit });
}

export function showRecordings(page, signal) {
  const { blind, limits, table_formats = [] } = session.study;
  const [list, notes] = [h(".card.list"), h(".notes")];
  const filter = h("input", {
    type: "search",
    placeholder: "Filter",
    "aria-label": "Filter the recordings",
    oninput: () => draw(),
  });
  const cells = new Map();
  let [jobs, shown] = [[], FIRST_SHOWN];
  const reload = async () => (await loadStudy(), draw());
  const then = (action) => async () => (await action(), reload());
  const add = (files) => then(() => addFiles([...files]))();
  const accept = [...Object.keys(limits ?? {}), ...table_formats].map((extension) => `.${extension}`).join();
  const chooser = h("input", { type: "file", multiple: true, hidden: true, accept });
  chooser.onchange = () => (add(chooser.files), (chooser.value = ""));
  const zone = h(
    ".dropzone",
    icon("upload"),
    h("h2", "Drop recordings or transcripts here"),
    h(
      "p",
      `Audio or video of up to ${limits?.wav / 2 ** 30} GB, and CHAT, SALT, TextGrid, ELAN or text. Nothing leaves this computer.`,
    ),
    button("Choose files", () => chooser.click(), ".primary"),
    chooser,
  );

  function drawState(recording) {
    const job = jobs.findLast((one) => one.recording === recording.code && (underWay(one) || one.state === "failed"));
    const draftable =
      !blind &&
      recording.media &&
      (recording.status === "none" || (recording.status === "drafted" && !recording.edited));
    const start =
      draftable &&
      button(
        recording.status === "none" ? "Transcribe" : "Draft again",
        then(() => askTranscribe(recording)),
        ".quiet.small",
      );
    const state = underWay(job)
      ? jobLine(job)
      : [
          statusBadge(recording),
          recording.outdated && h("span.badge.drafted", "File changed"),
          start,
          job && jobLine(job),
        ];
    fill(cells.get(recording), state);
  }

  function row(recording, columns) {
    const { code, name, media, known } = recording;
    cells.set(recording, h("td.state"));
    drawState(recording);
    const details = { ...known, language: session.study.languages[known.language] ?? known.language };
    return h(
      "tr",
      h("th", { scope: "row" }, h("a", { href: `#/r/${code}` }, icon(media ? "sound" : "text"), name)),
      columns.map((column) => h("td", details[column] || h("span.soft", "–"))),
      cells.get(recording),
      !blind &&
        h(
          "td.end",
          h(
            "button.quiet.small",
            { "aria-label": `Details of ${name}`, onclick: then(() => editDetails(recording)) },
            "Details",
          ),
        ),
    );
  }

  function draw() {
    const { recordings, problems = [], orphans = [] } = session.study;
    const wanted = filter.value.toLowerCase();
    const matching = recordings.filter(({ name, known, status }) =>
      [name, status, ...Object.values(known)].join("\n").toLowerCase().includes(wanted),
    );
    const used = ["language", "group", "date", "task"].filter((name) => recordings.some(({ known }) => known[name]));
    const columns = blind ? [] : ["participant", "age", ...used];
    const headings = ["Recording", ...columns.map((name) => TITLES[name]), "Transcript"];
    if (!blind) headings.push(h("span.unseen", "Details"));
    cells.clear();
    const more =
      matching.length > shown && button(`Show all ${matching.length}`, () => ((shown = Infinity), draw()), ".quiet");
    fill(
      list,
      table(headings, matching.slice(0, shown).map((recording) => row(recording, columns))),
      more,
      !matching.length && h("p.soft", "No recording matches."),
    );
    list.hidden = !recordings.length;
    filter.hidden = recordings.length < 9;
    zone.classList.toggle("first", !recordings.length);
    summary.textContent = recordings.length
      ? `${counted(recordings.length, "recording")}. Open one to ${blind ? "annotate" : "correct or annotate"} it.`
      : "";
    fill(
      notes,
      orphans.map((orphan) =>
        h(
          ".banner.warn",
          h("span", `There are corrections for ${orphan}, which is no longer in the folder.`),
          button(
            "It was renamed…",
            then(() => giveCorrections(orphan)),
          ),
        ),
      ),
      problems.length > 0 &&
        h(
          "details",
          h("summary", counted(problems.length, "note"), " about the study's files"),
          h(
            "ul",
            problems.map((text) => h("li", text)),
          ),
        ),
    );
  }

  const summary = h("p.soft");
  const folder = !blind && h("p.soft.folder", "Kept in ", h("code", session.study.folder));
  const content = h(
    ".content",
    h(".title", h("div", h("h1", "Recordings"), summary), filter),
    !blind && zone,
    list,
    notes,
    folder,
  );
  fill(page, content);
  draw();
  if (blind) return;
  const dragging = (on) => () => zone.classList.toggle("over", on);
  page.addEventListener("dragover", dragging(true), { signal });
  page.addEventListener("dragleave", dragging(false), { signal });
  page.addEventListener("drop", (event) => (dragging(false)(), add(event.dataTransfer.files)), { signal });
  watchJobs(async (latest) => {
    const ended = (all) =>
      all
        .filter((job) => !underWay(job))
        .map(({ id }) => id)
        .join();
    const [reloading, active] = [ended(latest) !== ended(jobs), new Set(latest.map(({ recording }) => recording))];
    jobs = latest;
    if (reloading) await reload();
    else for (const recording of cells.keys()) if (active.has(recording.code)) drawState(recording);
  }, signal);
}
