// The speakers: their names and roles, whom to measure, and telling their voices apart again.

import { call } from "../api.js";
import { ask, button, counted, dialog, field, fill, h, select, toast } from "../dom.js";

const ROLES = [
  ["", "Not known"],
  ["child", "Child"],
  ["adult", "Adult"],
];

export class Speakers {
  constructor(desk) {
    Object.assign(this, { desk, store: desk.store, element: h("section.speakers") });
    desk.store.on("change", () => this.draw(), desk.signal);
    this.draw();
  }

  get examples() {
    return this.desk.timeline?.examples ?? [];
  }

  draw() {
    const { speakers, targets, lines } = this.store;
    const counts = Map.groupBy(lines, ({ speaker }) => speaker);
    const state = JSON.stringify([speakers, targets, speakers.map(({ id }) => counts.get(id)?.length), this.examples]);
    if (state === this.state) return;
    this.state = state;
    const controls = () => [...this.element.querySelectorAll("button, input")];
    const focused = controls().indexOf(document.activeElement);
    const rows = speakers.map((speaker, place) => {
      const { id, role } = speaker;
      const onclick = () => this.store.send({ do: "target", speaker: id });
      const radio = h("input", {
        type: "radio",
        checked: targets.includes(id),
        "aria-label": `Measure ${id}`,
        onclick,
      });
      const name = h("button.who", { title: `Rename ${id}, or set the role`, onclick: () => this.edit(speaker) }, id);
      const facts = [role, counted(counts.get(id)?.length ?? 0, "utterance")].filter(Boolean).join(", ");
      return h(
        "li",
        { "--speaker": this.store.colour(id) },
        h("kbd", place < 9 ? place + 1 : "–"),
        name,
        h("small", facts),
        radio,
      );
    });
    const doubt = speakers.find((speaker) => speaker.doubt)?.doubt;
    const add = (name) => this.store.send({ do: "add_speaker", name });
    fill(
      this.element,
      h("h2", "Speakers", speakers.length > 0 && h("small", "Measure")),
      h("ul", rows),
      lines.length > 0 &&
        !targets.length &&
        h("p.notice", doubt ? `${doubt} Check who says each utterance, and choose` : "Choose", " whom to measure."),
      h(
        ".buttons",
        button(
          "Add",
          () => ask("Add a speaker", "Name or code", { required: true, maxLength: 80, submit: add }),
          ".small",
        ),
        speakers.length > 1 && button("Swap", () => this.swap(), ".small"),
        speakers.length > 0 && this.desk.player && button("Separate again", () => this.separate(), ".small"),
      ),
    );
    controls()[focused]?.focus();
  }

  choice(place) {
    return select(
      this.store.speakers.map(({ id }) => [id, id]),
      { selectedIndex: place },
    );
  }

  edit({ id, role }) {
    const [name, roles] = [
      h("input", { value: id, required: true, maxLength: 80 }),
      select(ROLES, { value: role ?? "" }),
    ];
    const hint = "It stands in the results, so use a code or a role. Another speaker's name makes the two one.";
    const submit = async () => {
      await this.store.send({ do: "role", speaker: id, role: roles.value || null });
      await this.store.send({ do: "rename", speaker: id, name: name.value });
    };
    dialog("Speaker", [field("Name or code", name, hint), field("Role", roles)], { confirm: "Save", submit });
    name.select();
  }

  async swap() {
    const [first, second] = [this.choice(0), this.choice(1)];
    const submit = () => this.store.send({ do: "swap", first: first.value, second: second.value });
    if (this.store.speakers.length === 2)
      return (await submit(), toast("Each speaker now has the other's utterances."));
    const body = [h("p", "Each gets all of the other's utterances."), field("Swap", first), field("with", second)];
    return dialog("Swap two speakers", body, { confirm: "Swap", submit });
  }

  markExample() {
    const { cursor, timeline } = this.desk;
    const span = cursor.time ?? cursor.line?.span;
    if (!span || !this.store.speakers.length) throw new Error("Drag over a few seconds of one voice first.");
    const speaker = this.choice(
      Math.max(
        0,
        this.store.speakers.findIndex(({ id }) => id === cursor.line?.speaker),
      ),
    );
    const submit = () => {
      timeline.examples.push({ speaker: speaker.value, span });
      cursor.selectTime(null);
      toast("Noted. When each voice has an example, choose Separate again.");
    };
    dialog("Example of a voice", field("Who speaks here, alone?", speaker), { confirm: "Mark", submit });
  }

  /** Checked utterances are examples too, and keep their speaker. */
  separate() {
    const { speakers, lines, path } = this.store;
    const checked = lines.filter(({ drafted, assigned, span }) => span && (assigned || !drafted));
    const examples = Map.groupBy([...this.examples, ...checked], ({ speaker }) => speaker);
    const seconds = (id) => (examples.get(id) ?? []).reduce((total, { span }) => total + span[1] - span[0], 0);
    const body = [
      h(
        "p",
        "Drag over a few seconds in which one person speaks alone, and press V. Do so for each voice. Utterances that you have checked, or given a speaker, count too.",
      ),
      h(
        "ul",
        speakers.map(({ id }) =>
          h("li", h("strong", id), `: ${seconds(id) ? `${seconds(id).toFixed(1)} s marked` : "no example yet"}`),
        ),
      ),
      h("p", "Every other utterance then goes to the nearest voice."),
    ];
    const spans = speakers
      .filter(({ id }) => seconds(id))
      .map(({ id }) => [id, examples.get(id).map(({ span }) => span)]);
    const submit = () => call(`${path}/separate`, "POST", Object.fromEntries(spans));
    dialog("Separate the voices again", body, { confirm: "Separate", submit });
  }
}
