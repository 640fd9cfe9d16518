"""German verb placement against the positions that follow from UD German GSD's gold trees."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from harness import data_folder, print_table

from loquela.language import language_named
from loquela.language.german.placement import clauses
from loquela.language.parsing import parse
from loquela.language.sentence import read_tree
from loquela.transcript import Ending, Kind, Token, Transcript, Utterance

OUTSIDE = {"punct", "cc", "discourse", "vocative", "conj"}
CLAUSAL = {"advcl", "ccomp", "xcomp", "acl", "csubj", "parataxis", "conj", "appos"}
CORE = {"nsubj", "obj", "iobj", "expl", "compound", "advmod", "aux", "cop"}
OPENERS = {"KOUS", "PRELS", "PRELAT", "PWS", "PWAT", "PWAV"}


@dataclass(eq=False)
class Gold:
    id: int
    text: str
    """Empty for the second word of a contraction such as "im"."""
    tag: str
    head: int
    relation: str


def sentences(text: str) -> Iterator[list[Gold]]:
    for block in text.strip().split("\n\n"):
        rows = [line.split("\t") for line in block.splitlines() if not line.startswith("#")]
        fused = {}
        for row in rows:
            if "-" in row[0]:
                first, last = row[0].split("-")
                fused |= {first: row[1], last: ""}
        rows = [row for row in rows if row[0].isdigit()]
        yield [Gold(int(r[0]), fused.get(r[0], r[1]), r[4], int(r[6]), r[7].partition(":")[0]) for r in rows]


def below(words: list[Gold], head: Gold) -> list[Gold]:
    return [word for word in words if word.head == head.id]


def subtree(words: list[Gold], head: Gold, *, skipping: set[str] = frozenset()) -> list[Gold]:
    kept = [child for child in below(words, head) if child.relation not in skipping]
    return sorted([head, *(w for child in kept for w in subtree(words, child, skipping=skipping))], key=lambda w: w.id)


def predicate(words: list[Gold], verb: Gold) -> Gold:
    return words[verb.head - 1] if verb.relation in ("aux", "cop") else verb


def is_opened(words: list[Gold], head: Gold) -> bool:
    own = [
        w for w in subtree(words, head, skipping=CLAUSAL - {"xcomp"}) if w.relation not in ("punct", "cc") or w is head
    ]
    return any(word.tag in OPENERS for word in own[:2] if word is own[0] or own[0].tag in ("APPR", "ADV", "KOUS"))


def position(words: list[Gold], verb: Gold) -> tuple[bool, str]:
    """Whether the clause is subordinate, and the verb's place among the dependents of the clause's predicate."""
    head = predicate(words, verb)
    parts = [part for part in below(words, head) if part.relation not in OUTSIDE and part is not verb]
    parts += [head] * (head is not verb)
    before = [part for part in parts if part.id < verb.id]
    last = not any(part.id > verb.id and (part is head or part.relation in CORE) for part in parts)
    shares = head.relation == "conj" and last and is_opened(words, words[head.head - 1]) and words[head.head - 1].head
    if shares or (head.head and is_opened(words, head)) or any(part.tag == "KOUS" for part in before):
        return True, "final" if last or len(before) > 2 else "second"
    nothing_follows = not any(part.id > verb.id and part.relation not in CLAUSAL - {"xcomp"} for part in parts)
    if not before:
        quoted = head.relation in ("parataxis", "ccomp") and verb.id > 1 and words[verb.id - 2].relation == "punct"
        return False, "second" if quoted and any(part.relation == "nsubj" for part in parts) else "first"
    return False, "final" if len(before) > 1 and last and nothing_follows else "second"


def moved(words: list[Gold], verb: Gold) -> list[Gold] | None:
    """A main clause with its verb moved from second place to the end, and joined to its particle, as children do."""
    head = predicate(words, verb)
    own = [word for word in subtree(words, head, skipping=CLAUSAL - {"xcomp"}) if word.relation != "punct"]
    after = [word for word in own if word.id > verb.id]
    particle = next((word for word in after[-1:] if word.tag == "PTKVZ"), None)
    if head.head or not [word for word in after if word is not particle] or own[0].id > verb.id or own[0] is verb:
        return None
    if any(word.relation == "punct" for word in words[verb.id - 2 : own[-1].id] if word.text in ",-:(;"):
        return None
    rest = [word for word in words if word is not verb and word is not particle]
    place = sum(word.id <= own[-1].id for word in rest)
    return [*rest[:place], Gold(verb.id, (particle.text if particle else "") + verb.text, "", 0, ""), *rest[place:]]


def utterance(words: list[Gold], *, commas: bool) -> tuple[Utterance, dict[int, int]]:
    """As a transcriber would type it, and the token of each gold word."""
    tokens, places = [], {}
    for word in words:
        if any(map(str.isalnum, word.text)):
            places[word.id] = len(tokens)
            tokens.append(Token(word.text))
        elif commas and word.text in (",", ":", ";", "--", "(", ")"):
            tokens.append(Token(",", Kind.SYMBOL))
    ending = {"?": Ending.QUESTION, "!": Ending.EXCLAMATION}.get(words[-1].text, Ending.STATEMENT)
    return Utterance("CHI", tuple(tokens), ending), places


def score(cases: list[tuple[list[Gold], dict[int, tuple[bool, str]]]], *, commas: bool = True) -> Counter:
    """A finite verb that is not found counts as a miss."""
    made = [utterance(words, commas=commas) for words, _ in cases]
    parsed = parse(Transcript(tuple(u for u, _ in made), ()), language_named("de")).utterances
    tally = Counter()
    for (_, truth), (_, places), said in zip(cases, made, parsed, strict=True):
        found = {c.verb.morph.token: (c.subordinate, c.position) for c in clauses(read_tree(said), said.ending)}
        for id, (subordinate, place) in truth.items():
            ours = found.get(places.get(id), (None, None))
            tally.update(verbs=1, position=ours[1] == place, both=ours == (subordinate, place))
            tally.update(alarms=ours == (False, "final") != (subordinate, place))
    return tally


def cases_of(trees: list[list[Gold]]) -> tuple[list, list]:
    written, shifted = [], []
    for words in trees:
        finite = [word for word in words if word.tag.endswith(("FIN", "IMP"))]
        truth = {verb.id: position(words, verb) for verb in finite}
        written.append((words, truth))
        for verb in finite:
            if truth[verb.id] == (False, "second") and (changed := moved(words, verb)):
                shifted.append((changed, {verb.id: (False, "final")}))
    return written, shifted


def main() -> None:
    trees = list(sentences(next(data_folder(__doc__).glob("transcripts/ud_german/*.conllu")).read_text("utf-8")))
    rows = []
    for half, chosen in (("odd (development)", trees[::2]), ("even (held out)", trees[1::2])):
        written, shifted = cases_of(chosen)
        for name, tally in (
            ("as written", score(written)),
            ("commas removed", score(written, commas=False)),
            ("verb moved to the end", score(shifted)),
        ):
            shares = [f"{tally[key] / tally['verbs']:.1%}" for key in ("position", "both")]
            rows.append([half, name, tally["verbs"], *shares, tally["alarms"]])
    print_table(["Sentences", "Form", "Finite verbs", "Position", "Position and clause kind", "False main-final"], rows)


if __name__ == "__main__":
    main()
