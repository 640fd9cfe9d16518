// Adding files to the study, and starting their transcription.

import { address, call, headers, loadStudy, session } from "../api.js";
import { checkbox, counted, dialog, field, h, select, table, toast } from "../dom.js";
import { AGE_HINT, TITLES, detailControls, valuesOf } from "./details.js";

const SPEAKERS = [["", "Find out"], ...[1, 2, 3, 4, 5, 6].map((count) => [count, String(count)])];
const parts = (name) => /^(.*?)(\.[^.]*)?$/s.exec(name).slice(1);
const extension = (file) => (parts(file.name)[1] ?? "").slice(1).toLowerCase();

/** Only XMLHttpRequest tells how far an upload has come. The browser streams the file from the disk. */
export function upload(file, name, onprogress) {
  return new Promise((resolve, reject) => {
    const sender = new XMLHttpRequest();
    sender.open("PUT", address(`files/${encodeURIComponent(name)}`));
    for (const header of Object.entries(headers())) sender.setRequestHeader(...header);
    sender.responseType = "json";
    sender.upload.onprogress = ({ loaded }) => onprogress(loaded / file.size);
    sender.onloadend = () =>
      sender.status === 200
        ? resolve(sender.response)
        : reject(new Error(`${file.name}: ${sender.response?.detail ?? "It could not be copied."}`));
    sender.send(file);
  });
}

const transcribe = (code, speakers) => call(`r/${code}/transcribe`, "POST", { speakers: Number(speakers) || null });

export function askTranscribe(recording) {
  const { language } = detailControls(recording.entered, recording.known);
  const speakers = select(SPEAKERS, {});
  const submit = async () => {
    const details = { ...recording.entered, language: language.value };
    if (language.value !== recording.entered.language) await call(`r/${recording.code}/details`, "PUT", details);
    recording.entered = details;
    await transcribe(recording.code, speakers.value);
  };
  const note = h("p.soft", "It runs on this computer. The first time, the speech models are downloaded.");
  return dialog(
    `Transcribe ${recording.name}`,
    [field("Language", language), field("Number of speakers", speakers), note],
    { confirm: "Transcribe", submit },
  );
}

/** Files with the same name but for the extension are one recording, and share a row. */
export function addFiles(files) {
  const { limits, recordings, table_formats } = session.study;
  const isTable = (file) =>
    /^(participants|recordings)\.[^.]*$/i.test(file.name) && table_formats.includes(extension(file));
  const limit = (file) => (isTable(file) ? limits.txt : limits[extension(file)]);
  const refused = files.filter((file) => !(file.size <= limit(file)));
  const reason = (file) =>
    limit(file) ? `is larger than ${limit(file) / 2 ** 20} MB` : "is not a recording or transcript that Loquela reads";
  const refusals = refused.map((file) => `${file.name} ${reason(file)}.`).join(" ");
  const accepted = files.filter((file) => !refused.includes(file));
  if (!accepted.length) return toast(refusals || "No file was dropped.", "error");
  const rows = [...Map.groupBy(accepted, (file) => parts(file.name)[0])].map(([stem, own]) => {
    const existing = recordings.find(({ name }) => name === stem);
    const controls = own.some(isTable) ? {} : detailControls(existing?.entered, existing?.known);
    // Without a participant a recording stays out of every comparison, so its name is offered unless a table may know.
    const listed = accepted.some(isTable) || session.study.has_tables;
    if (!existing && !listed) controls.participant.value = stem.slice(0, 80);
    const name = h("input", {
      value: stem,
      required: true,
      "aria-label": "Name in the study",
      readOnly: own.some(isTable),
    });
    const progress = h("progress", { value: 0, hidden: true, "aria-label": "Copying" });
    const cells = [[name, h("small", own.map(extension).join(" + ")), progress], ...Object.values(controls)];
    return {
      own,
      name,
      controls,
      progress,
      element: h(
        "tr",
        cells.map((cell) => h("td", cell)),
      ),
    };
  });
  const heard = accepted.some((file) => limit(file) > limits.txt);
  const [draft, speakers] = [
    checkbox("Transcribe the recordings that have no transcript", { checked: true }),
    select(SPEAKERS, {}),
  ];
  const body = [
    h(
      "p",
      "The files are copied into the study's folder on this computer. Names appear in the results, so use codes, ",
      "and the same participant at every visit. ",
      AGE_HINT,
    ),
    table(
      ["Name in the study", ...Object.values(TITLES)],
      rows.map(({ element }) => element),
      ".adding",
    ),
    heard && h(".buttons.start", draft, h("label.choice", "Number of speakers", speakers)),
    refusals && h("p.notice", refusals),
  ];
  const submit = async () => {
    for (const row of rows) {
      await call("details", "POST", valuesOf(row.controls));
      for (const file of [...row.own]) {
        row.progress.hidden = false;
        await upload(file, row.name.value.trim() + parts(file.name)[1], (share) => (row.progress.value = share));
        row.own.shift();
        row.name.readOnly = true;
      }
    }
    const { recordings: now } = await loadStudy();
    for (const { name, controls } of rows) {
      const [details, wanted] = [valuesOf(controls), name.value.trim().normalize().toLowerCase()];
      const recording = now.find(({ files: own }) => own.some((file) => parts(file)[0].toLowerCase() === wanted));
      if (!recording) continue;
      await call(`r/${recording.code}/details`, "PUT", details);
      if (draft.control.checked && recording.status === "none") await transcribe(recording.code, speakers.value);
    }
  };
  return dialog(`Add ${counted(accepted.length, "file")}`, body, { confirm: "Add", submit, wide: true });
}
