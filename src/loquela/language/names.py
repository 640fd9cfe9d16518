"""Finding words that are probably personal names, and masking them wherever a transcript can hold them."""

import re
from collections import Counter
from collections.abc import Collection, Iterable
from functools import cache

from msgspec.structs import replace

from loquela.language.korean import kiwi
from loquela.transcript import MASK, Kind, Token, Transcript, Utterance

_SPOKEN = (Kind.WORD, Kind.FRAGMENT, Kind.NONWORD, Kind.FILLER, Kind.OMITTED)
_NOT_NAMES = frozenset(
    "i i'm i'll i've i'd ok okay mom mommy mum mummy mama dad daddy papa grandma grandpa granny mr mrs ms miss dr god"
    " mm-hmm uh-huh mhm hmm"
    " tv monday tuesday wednesday thursday friday saturday sunday christmas english german french korean"
    " mami papi oma opa herr frau sie ihnen ihr ihre maman mamie monsieur madame".split()
)
# What may follow a name in the same word. In Korean: an optional 이 or title, then a vocative, case or copula ending.
_ENDING = re.compile(
    r"['’]s?|s|(?:이|씨|님|쌤)?(?:아|야|가|이|는|은|를|을|랑|와|과|도|만|의|네|한테|에게|하고|보다|라고|예요|에요|입니다)?"
    r"(?:는|은|도|서|요)?",
    re.IGNORECASE,
)
_PROSE_TIERS = ("com", "act", "sit", "add", "exp", "gpx", "par", "spa")
_COMMON_ZIPF = 5.2


def _spellings(name: str) -> str:
    """A Korean name joins its surname and any ending. One that is given with a capital is found only with one."""
    if re.fullmatch("[가-힣]{2,}", name):
        return f"[가-힣]?{name}(?=[가-힣]*\\b)"
    spelt = f"(?-i:{name[0]}){re.escape(name[1:])}" if name[0].isupper() else re.escape(name)
    return spelt + (r"(?=s?(?![^\W_]))" if len(name) > 3 else r"(?![^\W_])")  # Annas, but not Al in als


@cache
def _pattern(names: tuple[str, ...]) -> re.Pattern[str]:
    spelt = "|".join(map(_spellings, sorted(names, key=len, reverse=True)))
    return re.compile(rf"(?<![^\W_])(?:{spelt})(?P<ending>[^\W_]*)", re.IGNORECASE)


def likely_names(transcript: Transcript, language: str = "") -> Counter[str]:
    """The words that may name a person, with how often each is said. It errs towards suggesting too many."""
    declared = {part.casefold() for s in transcript.speakers for part in re.findall(r"[^\W_]{2,}", s.name)}
    lower = {word for utterance in transcript.utterances for word in utterance.words if word.islower()}
    found: Counter[str] = Counter()
    for utterance in transcript.utterances:
        proper = {morph.token for morph in utterance.morphology if morph.pos == "PROPN"}
        words = [(i, t.text) for i, t in enumerate(utterance.tokens) if t.kind is Kind.WORD and not t.masked]
        shouted = not any(character.islower() for _, word in words for character in word)
        for place, (index, word) in enumerate(words):
            stem = re.sub(r"['’]s?$", "", word).rpartition("'")[2] if word.casefold() not in _NOT_NAMES else ""
            if re.search("[가-힣]", stem):
                found.update(_korean_names(word))
            elif len(stem) > 1 and stem.casefold() not in _NOT_NAMES:
                telling = place > 0 and not shouted and language not in ("de", "gsw")
                written = (
                    stem[0].isupper() and stem.lower() not in lower and (telling or _reads_as_name(stem, language))
                )
                if written or index in proper or stem.casefold() in declared:
                    found[stem] += 1
    return found


def _reads_as_name(word: str, language: str) -> bool:
    """For where a capital letter shows nothing: in German, in a first word, and in text that is all capitals."""
    from wordfreq import zipf_frequency

    own = {"gsw": "de"}.get(language, language)
    here = zipf_frequency(word, own if own in ("en", "de", "fr") else "en")
    # A name is about as frequent in other languages; an ordinary word is far rarer there.
    abroad = sorted(zipf_frequency(word, other) for other in ("en", "de", "fr") if other != own)[0]
    return here < _COMMON_ZIPF and (here < 2.5 or here - abroad < 1.0)


@cache
def _korean_names(word: str) -> tuple[str, ...]:
    return tuple(piece.form for piece in kiwi().tokenize(word) if piece.tag == "NNP" and len(piece.form) > 1)


def naming_tokens(utterance: Utterance, names: Collection[str]) -> list[int]:
    """The indices of the spoken tokens that hold one of these names, as said or as their target."""
    if not names:
        return []
    holds = _pattern(tuple(names)).search
    tokens = enumerate(utterance.tokens)
    return [i for i, t in tokens if t.kind in _SPOKEN and not t.masked and (holds(t.text) or holds(t.target))]


def mask_text(text: str, names: Collection[str]) -> str:
    def masked(found: re.Match[str]) -> str:
        return MASK + (found["ending"] if _ENDING.fullmatch(found["ending"]) else "")

    return _pattern(tuple(names)).sub(masked, text) if names else text


def _masked_token(token: Token, names: Collection[str]) -> Token:
    """An ending stays, as the target, so that "Ann's" counts as many morphemes as before."""
    found = re.fullmatch(rf"(?:\w')?{MASK}(.*)", meant := mask_text(token.target or token.text, names))
    kept = found and meant != MASK and _ENDING.fullmatch(found[1]) and token.kind is Kind.WORD
    return Token(MASK, token.kind, meant if kept else "", masked=True, span=token.span)


def mask_utterance(utterance: Utterance, names: Collection[str], indices: Iterable[int] | None = None) -> Utterance:
    """Mask the tokens with these indices, or else all that hold the names, and the names in codes and comments."""
    hidden = set(naming_tokens(utterance, names) if indices is None else indices)
    tokens = [
        _masked_token(t, names) if i in hidden else _masked_remark(t, names) for i, t in enumerate(utterance.tokens)
    ]
    masked = replace(
        _masked_morphology(utterance, hidden) if hidden else utterance,
        tokens=tuple(tokens),
        marks=tuple(replace(mark, note=mask_text(mark.note, names)) for mark in utterance.marks),
        activity=mask_text(utterance.activity, names),
    )
    masked = replace(masked, tiers=tuple((name, mask_text(text, names)) for name, text in masked.tiers))
    return utterance if masked == utterance else masked


def _masked_remark(token: Token, names: Collection[str]) -> Token:
    if token.kind in _SPOKEN:
        return token
    return replace(token, text=mask_text(token.text, names), notation=mask_text(token.notation, names))


def _masked_morphology(utterance: Utterance, hidden: set[int]) -> Utterance:
    """Tiers that may spell the name in their own way, as a phonetic one does, are left out."""
    prose = tuple(tier for tier in utterance.tiers if tier[0] in _PROSE_TIERS)
    if any(morph.token is None and morph.spoken for morph in utterance.morphology):
        return replace(utterance, morphology=(), tiers=prose, line=None)
    morphs, lemmas = list(utterance.morphology), []
    for place, morph in enumerate(morphs):
        ending = morph.joined and morph.pos in ("PART", "AUX", "ADP")
        if morph.token in hidden and morph.pos != "PUNCT" and not ending:
            lemmas += re.findall(r"[^\W_]+", morph.lemma.lower())
            notation = mask_text(morph.notation, lemmas) if morph.pos else MASK
            morphs[place] = replace(morph, lemma=MASK, notation=notation, text=morph.text and MASK, segments=())
    own = tuple((name, mask_text(text, lemmas)) for name, text in utterance.tiers if name in ("mor", "gra"))
    return replace(utterance, morphology=tuple(morphs), tiers=own + prose)


def mask_header(transcript: Transcript, names: Collection[str]) -> Transcript:
    """Mask names in the speakers' names and titles, and in headers and comments. Speakers' ids are left."""
    return replace(
        transcript,
        speakers=tuple(
            replace(s, name=MASK if mask_text(s.name, names) != s.name else s.name, title=mask_text(s.title, names))
            for s in transcript.speakers
        ),
        notes=tuple(replace(note, text=mask_text(note.text, names)) for note in transcript.notes),
    )
