// Running the analysis, and reading, printing and saving what it wrote.

import { call, session } from "../api.js";
import { button, counted, empty, fill, h, icon, menu, select } from "../dom.js";
import { downloadMenu } from "./downloads.js";
import { chooseNorms } from "./norms.js";
import { jobLine, underWay, watchJobs } from "./jobs.js";

export function showResults(page, signal) {
  const [actions, state, view] = [h(".buttons"), h(".notes"), h(".report")];
  const link = (name) => `${session.base}results/${name.split("/").map(encodeURIComponent).join("/")}`;
  const run = (label, kind) => button([icon("chart"), label], () => call("analyze", "POST", {}), kind);
  let [results, shown, jobs, chosen] = [null, null, [], null];
  const norms = button("Norms", async () => (await chooseNorms(results.norms), draw(jobs)));

  function drawReport(busy) {
    const { pages, tables, time } = results;
    const transcripts = downloadMenu("download", false, "Transcripts");
    if (!pages.length) {
      const none = !session.study.recordings.length;
      const text = none
        ? "Add a recording or a transcript first."
        : "The analysis measures every recording, and writes a report on the study and on each participant.";
      const [title, why] = results.unmasked
        ? [
            "Names were masked since the last analysis",
            "Its results may still hold them. Run it again to replace them.",
          ]
        : ["No results yet", text];
      fill(view, empty("chart", busy ? "Working on it…" : title, why, !none && !busy && run("Run the analysis", ".primary")));
      return fill(actions, !none && [norms, transcripts]);
    }
    const frame = h("iframe", { title: "Report" });
    const title = (name) => (name === "report.html" ? "The whole study" : name.replace(/^participants\/|\.html$/g, ""));
    const choice = select(
      pages.map((name) => [name, title(name)]),
      { "aria-label": "Report", value: pages.includes(chosen) ? chosen : pages[pages.length === 2 ? 1 : 0] },
    );
    const [open, save] = [h("a.button", { target: "_blank" }, "Open in a tab"), h("a", "This report (HTML)")];
    const note = (name) => {
      chosen = choice.value = name;
      open.href = save.href = link(name);
      save.download = name.split("/").at(-1);
    };
    choice.onchange = () => (note(choice.value), (frame.src = link(chosen)));
    // The reports link to one another, and what is saved must be the one that is shown.
    frame.onload = () => {
      const path = decodeURIComponent(frame.contentWindow.location.pathname);
      note(pages.find((name) => path === `${session.base}results/${name}`) ?? chosen);
    };
    choice.onchange();
    fill(view, frame);
    return fill(
      actions,
      choice,
      button([icon("print"), "Print"], () => frame.contentWindow.print()),
      open,
      menu(
        [icon("download"), "Results"],
        [save, tables.map((name) => h("a", { href: link(name), download: name }, name))],
      ),
      transcripts,
      norms,
      Object.assign(run("Run the analysis", ".primary"), { title: `Last run: ${new Date(1000 * time).toLocaleString()}` }),
    );
  }

  async function draw(latest) {
    jobs = latest;
    const job = jobs.find((one) => !one.recording && one.state === "running") ?? jobs.findLast((one) => !one.recording);
    if (!underWay(job) || !results) results = await call("results");
    const busy = underWay(job) && !results.pages.length;
    if (shown !== (shown = JSON.stringify([results.pages, results.time, busy]))) drawReport(busy);
    const drafts = session.study.recordings.filter(({ drafted }) => drafted).length;
    const unchecked = `${counted(drafts, "transcript")} ${drafts === 1 ? "is" : "are"} not fully checked. The report says which measures rest on a draft.`;
    fill(
      state,
      (underWay(job) || job?.state === "failed") && jobLine(job),
      !underWay(job) &&
        results.stale &&
        h(".banner.warn", "The study has changed since this report was made. Run the analysis again."),
      drafts > 0 && h(".banner", unchecked),
      results.norms && h("p.soft", `Norms: ${results.norms}`),
    );
  }

  fill(page, h(".content.full", h(".title", h("h1", "Results"), actions), state, view));
  watchJobs(draw, signal);
}
