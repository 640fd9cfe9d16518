// The page of one recording, in which it is corrected or annotated.

import { showAnnotate } from "./annotate/annotate.js";
import { loadStudy, session } from "./api.js";
import { showCorrect } from "./correct/correct.js";
import { sourceBanner } from "./correct/history.js";
import { fill, h, icon } from "./dom.js";
import { savedState, troubleBanner } from "./saving.js";
import { Player } from "./sound/player.js";
import { Sound } from "./sound/sound.js";
import { storeOf } from "./store.js";
import { statusBadge } from "./study/recordings.js";

export async function showRecording(page, signal, code, tab) {
  const find = () => session.study.recordings.find((recording) => recording.code === code);
  const recording = find() ?? (await loadStudy(), find());
  if (!recording) throw new Error("The recording is no longer in the study.");
  const store = storeOf(code);
  const sound = recording.media ? new Sound(store, signal) : null;
  await store.refresh();
  if (signal.aborted) return;
  const { blind } = session.study;
  const annotating = blind || tab === "annotate";
  const link = (text, path, current) =>
    h("a", { href: `#/r/${code}${path}`, "aria-current": current ? "page" : null }, text);
  const [status, tools, body] = [h("span"), h(".tools"), h(".work")];
  const drawStatus = () => {
    const drafted = store.lines.filter((line) => line.drafted).length;
    const next = !blind && store.status === "checked" && h("a.button.small", { href: "#/results" }, "On to the report");
    fill(status, statusBadge({ status: store.status, utterances: store.lines.length, drafted }), " ", next);
  };
  store.on("change", drawStatus, signal);
  drawStatus();
  document.title = `${recording.name} · Loquela`;
  fill(
    page,
    h(
      ".heading",
      h("a.button.quiet.square", { href: "#/recordings", "aria-label": "All recordings" }, icon("left")),
      h("h1", { title: recording.name }, recording.name),
      status,
      !blind &&
        h(
          "nav.tabs",
          { "aria-label": "Task" },
          link("Correct", "", !annotating),
          link("Annotate", "/annotate", annotating),
        ),
      h("span.spacer"),
      savedState(store, signal),
      tools,
    ),
    troubleBanner(store, signal),
    !blind && sourceBanner(store, signal),
    body,
  );
  const player = sound && new Player(sound, signal);
  (annotating ? showAnnotate : showCorrect)({ recording, store, sound, player, signal, tools, body });
  store.watch(signal);
}
