// An utterance's dependency tree and morphology, which can be corrected.

import { dialog, field, fill, h, select, svg } from "../dom.js";

const PARTS_OF_SPEECH = "ADJ ADP ADV AUX CCONJ DET INTJ NOUN NUM PART PRON PROPN PUNCT SCONJ SYM VERB X".split(" ");
const RELATIONS =
  `acl acl:relcl advcl advmod amod appos aux aux:pass case cc ccomp clf compound compound:prt conj cop csubj dep
  det discourse dislocated expl fixed flat goeswith iobj list mark nmod nmod:poss nsubj nsubj:pass nummod obj obl orphan
  parataxis punct reparandum root vocative xcomp`.split(/\s+/);
const LEVEL_PX = 24;

function correct(store, line, morphs, index) {
  const [morph, base] = [morphs[index], store.version];
  const options = (names, own) => [...new Set([...names, own])].map((name) => [name, name]);
  const heads = [
    [0, "None: it is the root"],
    ...morphs.map(({ text }, place) => [place + 1, `${place + 1} ${text}`]).toSpliced(index, 1),
  ];
  const controls = {
    lemma: h("input", { value: morph.lemma, required: true, lang: store.language }),
    pos: select(options(PARTS_OF_SPEECH, morph.pos), { value: morph.pos }),
    features: h("input", { value: morph.features, spellcheck: false }),
    head: select(heads, { value: morph.head ?? 0 }),
    relation: select(options(RELATIONS, morph.relation), { value: morph.relation }),
  };
  const body = [
    field("Lemma", controls.lemma),
    field("Part of speech", controls.pos),
    field("Features", controls.features, "As in Universal Dependencies: Number=Plur|Tense=Past"),
    field("Head", controls.head),
    field("Relation to its head", controls.relation),
  ];
  const submit = () => {
    const values = Object.fromEntries(Object.entries(controls).map(([name, { value }]) => [name, value]));
    return store.send({ do: "parse", key: line.key, morphs, index, ...values, head: Number(values.head) }, { base });
  };
  dialog(`Correct “${morph.text}”`, body, { confirm: "Save", submit });
}

/** Each arc lies one level above the highest of the shorter ones that it spans or crosses. */
function arcsOf(morphs) {
  const arcs = morphs.flatMap(({ head, relation }, to) =>
    head ? [{ from: head - 1, to, relation, low: Math.min(head - 1, to), high: Math.max(head - 1, to) }] : [],
  );
  arcs.sort((a, b) => a.high - a.low - (b.high - b.low));
  arcs.forEach((arc, place) => {
    const under = arcs.slice(0, place).filter(({ low, high }) => low < arc.high && high > arc.low);
    arc.level = 1 + Math.max(0, ...under.map(({ level }) => level));
  });
  return arcs;
}

export function drawTree(element, store, line, morphs) {
  const cards = morphs.map((morph, index) =>
    h(
      "button.morph",
      {
        class: morph.corrected ? "corrected" : "",
        title: "Correct this word's analysis",
        onclick: () => correct(store, line, morphs, index),
      },
      h("strong", morph.omitted ? `*${morph.text}` : morph.text),
      h("span.pos", morph.pos),
      h("span", morph.lemma),
      morph.segments.length > 1 && h("small", morph.segments.join("·")),
      morph.features.split("|").map((feature) => h("small", feature)),
    ),
  );
  const arcs = arcsOf(morphs);
  const height = LEVEL_PX * (1 + Math.max(0, ...arcs.map(({ level }) => level)));
  const picture = svg("svg", {
    height,
    role: "img",
    "aria-label": arcs
      .map(({ from, to, relation }) => `${morphs[to].text}: ${relation} of ${morphs[from].text}`)
      .join("; "),
  });
  fill(element, h(".drawn", picture, h(".morphs", cards)));
  const middles = cards.map((card) => card.offsetLeft + card.offsetWidth / 2);
  const arrow = (x) => svg("path", { class: "arrow", d: `M${x - 3.5} ${height - 7}h7l-3.500 7z` });
  const drawn = arcs.map(({ from, to, relation, level }) => {
    const side = Math.sign(to - from);
    const [start, end, top] = [
      middles[from] + side * Math.max(5, 20 - 4 * level),
      middles[to],
      height - level * LEVEL_PX,
    ];
    const d = `M${start} ${height}V${top + 8}q0 -8 ${8 * side} -8H${end - 8 * side}q${8 * side} 0 ${8 * side} 8V${height - 6}`;
    return [svg("path", { d }), arrow(end), svg("text", { x: (start + end) / 2, y: top - 4 }, relation)];
  });
  const roots = morphs.flatMap(({ head }, place) =>
    head
      ? []
      : [
          svg("path", { d: `M${middles[place]} 14V${height - 6}` }),
          arrow(middles[place]),
          svg("text", { x: middles[place], y: 10 }, "root"),
        ],
  );
  fill(picture, drawn, roots);
}
