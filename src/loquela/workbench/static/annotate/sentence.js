// The utterance that is being annotated, between its neighbours and over its labels.

import { wordElement } from "../correct/transcript.js";
import { clock, fill, h, icon } from "../dom.js";
import { ENDINGS } from "../store.js";

export function drawSentence(annotator) {
  const { store, cursor } = annotator;
  const { line } = cursor;
  const who = ({ speaker }) => h("span.who", { "--speaker": store.colour(speaker) }, speaker);
  const around = (other) =>
    h(
      "p.context",
      other && [
        who(other),
        h(
          "span",
          other.words.map((word) => [" ", wordElement(word)]),
          ENDINGS[other.ending],
        ),
      ],
    );
  const tags = line.reading?.tags.filter((tag) => annotator.labels.some(({ name }) => name === tag.label)) ?? [];
  const words = line.words.map((word, index) => {
    const element = wordElement(word);
    element.classList.toggle("chosen", cursor.onWord && cursor.words.start <= index && index < cursor.words.stop);
    element.classList.toggle(
      "labelled",
      tags.some(({ start, stop }) => start <= index && index < stop),
    );
    element.onclick = ({ shiftKey }) => cursor.moveTo(line.key, { word: index, extend: shiftKey && cursor.onWord });
    return [" ", element];
  });
  const chip = (tag) => {
    const { title } = annotator.labels.find(({ name }) => name === tag.label);
    const said = line.words
      .slice(tag.start, tag.stop)
      .map(([text]) => text)
      .join(" ");
    const onclick = () => store.send({ do: "label", key: line.key, tag, given: false });
    return h("button.chip", { onclick, title: "Take this label off" }, title, said && h("em", said), icon("close"));
  };
  const state = annotator.isDone(line)
    ? h("span.badge.checked", tags.length ? "Done" : "Done: no label applies")
    : h("span.badge", "Not done");
  const activity = annotator.commands.button("activity", line.activity || "No activity", ".quiet.small");
  fill(
    annotator.sentence,
    around(store.lines[cursor.place - 1]),
    h("p.focus", { lang: store.language, "aria-live": "polite" }, who(line), h("span", words, ENDINGS[line.ending])),
    around(store.lines[cursor.place + 1]),
    h(
      ".given",
      state,
      line.drafted && h("span.badge.drafted", "Unchecked draft"),
      tags.map(chip),
      h("span.spacer"),
      line.span && h("span.soft", clock(line.span[0])),
      activity,
    ),
  );
}
