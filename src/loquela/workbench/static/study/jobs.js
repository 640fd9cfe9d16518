// Work that goes on in the background.

import { call, poll } from "../api.js";
import { button, h } from "../dom.js";

const TITLES = {
  transcribe: "Transcribing",
  separate: "Separating voices",
  align: "Finding times",
  norms: "Making norms",
  analyze: "Analysing",
};

export const underWay = (job) => job?.state === "waiting" || job?.state === "running";

export function watchJobs(listener, signal) {
  let known;
  const look = async () => {
    const jobs = await call("jobs");
    if (JSON.stringify(jobs) !== known && !signal.aborted) await listener(jobs);
    known = JSON.stringify(jobs);
  };
  poll(look, 250, signal);
}

export function jobLine(job) {
  const title = TITLES[job.kind];
  if (job.state === "failed") return h(".job.bad", { role: "alert" }, `${title} failed. ${job.message}`);
  const stop = button("Stop", () => call(`jobs/${job.id}`, "DELETE"), ".quiet.small");
  // The line is redrawn as the work goes on, which may be between the press and the release.
  stop.onpointerdown = stop.onclick;
  return h(
    ".job",
    h("progress", { "aria-label": title, value: job.share || undefined }),
    h(
      "span",
      job.state === "waiting"
        ? "Waiting its turn"
        : `${job.stage || title}${job.share ? ` ${Math.floor(100 * job.share)}%` : "…"}`,
    ),
    stop,
  );
}
