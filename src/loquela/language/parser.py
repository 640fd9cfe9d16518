"""spaCy's pipelines, run on words that are already cut."""

import threading
from collections.abc import Iterable, Iterator, Sequence
from functools import cache, lru_cache
from typing import TYPE_CHECKING

from msgspec.structs import replace

from loquela.language.base import Grammar
from loquela.language.trees import Node
from loquela.pretrained.store import Model, ModelUnavailable
from loquela.transcript import MASK, Morph

if TYPE_CHECKING:
    from spacy.language import Language as Pipeline
    from spacy.tokens import Doc

Text = tuple[str, ...]
"""The written words and commas of an utterance, and then its closing mark."""

LONGEST = 200
"""Words. A longer utterance is parsed in pieces, since revising a tree takes time by the square of its size."""

_PUNCTUATION = frozenset(",.?!")
_BATCH = 256
_BY_WORD = ["attribute_ruler", "lemmatizer"]
_ONE_AT_A_TIME = threading.Lock()


@cache
def load(model: Model) -> "Pipeline":
    """Raises `ModelUnavailable` where the pipeline cannot be had."""
    folder = model.get()
    import spacy
    from thinc.api import use_ops

    if "loquela.none" not in spacy.util.registry.tokenizers:
        spacy.util.registry.tokenizers.register("loquela.none", func=lambda: lambda pipeline: None)
    try:
        config = spacy.util.load_config(folder / "config.cfg")
        config["nlp"]["tokenizer"] = {"@tokenizers": "loquela.none"}  # French's takes seconds to compile
        left_out = ["ner", "senter", "tokenizer"]
        with use_ops("numpy", use_blis=False):  # NumPy multiplies matrices several times as fast as spaCy's BLIS
            pipeline = spacy.util.load_model_from_config(config, exclude=left_out, validate=False)
        return pipeline.from_disk(folder, exclude=left_out)
    except (OSError, ValueError) as error:
        raise ModelUnavailable(
            f"The model {model.name} is damaged.", "Delete its folder, and run again.", file=folder
        ) from error


def analyse(texts: Sequence[Text], grammar: Grammar) -> list[tuple[Morph, ...]]:
    """The morphs of each text. A morph's `token` is the position of its written word in the text."""
    pipeline = load(grammar.pipeline)
    pieces = [[_nodes(piece, grammar) for piece in _pieces(text)] for text in texts]
    flat = [nodes for text in pieces for nodes in text]
    with _ONE_AT_A_TIME:
        docs = pipeline.pipe((_doc(pipeline, nodes, grammar) for nodes in flat), batch_size=_BATCH, disable=_BY_WORD)
        for nodes, doc in zip(flat, docs, strict=True):
            _fill(nodes, doc, grammar)
            grammar.revise(nodes)
    return [_morphs(text, grammar) for text in pieces]


def _pieces(text: Text) -> Iterator[list[tuple[int, str]]]:
    numbered = list(enumerate(text[:-1]))
    for start in range(0, len(numbered), LONGEST):
        yield [*numbered[start : start + LONGEST], (-1, text[-1])]


def _nodes(piece: Iterable[tuple[int, str]], grammar: Grammar) -> list[Node]:
    """CHAT joins the words of a phrase with `_` and those of a compound with `+`."""
    parts = [
        (position, part)
        for position, word in piece
        for linked in [part for part in word.replace("+", "-").split("_") if part] or [word]
        for part in grammar.split(linked)
    ]
    return [Node(index, part, position) for index, (position, part) in enumerate(parts)]


def _doc(pipeline: "Pipeline", nodes: Sequence[Node], grammar: Grammar) -> "Doc":
    from spacy.tokens import Doc

    starts: list[bool | int | None] = [True, *[False] * (len(nodes) - 1)]
    return Doc(pipeline.vocab, list(grammar.spell_out([node.text for node in nodes])), sent_starts=starts)


@lru_cache(maxsize=1 << 16)
def _describe(model: Model, lemmatised: bool, *row: int) -> tuple[str, ...]:
    """A word's lemma, class, tag, features and relation, from what the network predicted for it.

    spaCy's rules for these take a third of its time, so they run once for each different word rather than on each text.
    """
    from spacy.tokens import Doc

    pipeline = load(model)
    text, pos, tag, features, relation = (pipeline.vocab.strings[key] for key in row)
    doc = Doc(
        pipeline.vocab, [text], pos=[pos], tags=[tag], morphs=[features.strip("_")], heads=[0], deps=[relation or "dep"]
    )
    for step in _BY_WORD if lemmatised else ():
        doc = pipeline.get_pipe(step)(doc)
    return doc[0].lemma_, doc[0].pos_, tag, str(doc[0].morph), relation


def _fill(nodes: list[Node], doc: "Doc", grammar: Grammar) -> None:
    """Copy the pipeline's analysis, less the closing mark, as one tree."""
    rows = doc.to_array(["ORTH", "POS", "TAG", "MORPH", "DEP", "HEAD"])
    heads = rows[:, 5].astype("int64").tolist()
    closing = nodes.pop()
    root = None
    for node, row, offset in zip(nodes, rows[:, :5].tolist(), heads, strict=False):
        described = _describe(grammar.pipeline, grammar.lemmatised, *row)
        node.lemma, node.pos, node.tag, node.features, node.relation = described
        if node.text in _PUNCTUATION:
            node.lemma, node.pos, node.features = node.text, "PUNCT", ""
        elif node.text == MASK:
            node.lemma, node.pos = MASK, "PROPN"
        elif node.pos in ("PUNCT", "SPACE", "SYM", ""):
            node.lemma, node.pos = node.text, "X"
        if offset and node.index + offset != closing.index:
            node.head = nodes[node.index + offset]
        elif root:
            node.attach(root, "dep")
        else:
            root, node.relation = node, "root"


def _morphs(pieces: Sequence[Sequence[Node]], grammar: Grammar) -> tuple[Morph, ...]:
    morphs: list[Morph] = []
    root = 0
    for nodes in pieces:
        offset, word = len(morphs), -1
        for node in nodes:
            head, relation = (offset + node.head.index + 1, node.relation) if node.head else (root, "parataxis")
            if not head:
                root, relation = len(morphs) + 1, "root"
            morph = Morph(
                node.lemma or node.text,
                node.pos,
                joined=node.word == word,
                token=node.word,
                head=head,
                relation="punct" if node.pos == "PUNCT" and head else relation,
                text=node.text,
                features=node.features,
                segments=node.segments,
            )
            affixes = grammar.affixes(morph)
            morphs.append(replace(morph, affixes=affixes) if affixes else morph)
            word = node.word
    return tuple(morphs)
