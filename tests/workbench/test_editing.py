import random

import pytest
from hypothesis import given
from hypothesis import strategies as st
from samples import chat

from loquela.formats.chat.main_tier import read_main_tier, write_main_tier
from loquela.formats.chat.reader import read_chat
from loquela.formats.chat.writer import write_chat
from loquela.formats.salt.file import read_salt, write_salt
from loquela.language import language_named
from loquela.problems import LoquelaError
from loquela.study.database import Choices, Document, LabelType, Scheme, Tag
from loquela.transcript import Span
from loquela.workbench.editing import annotating, lines, speakers, words
from loquela.workbench.editing.base import Context
from loquela.workbench.editing.notation import read_typed, write_typed
from loquela.workbench.editing.reverting import reverted

ENGLISH = language_named("en")
SCHEME = Scheme((LabelType("odd", "Odd", "span", number=1),), newest=1)


def document(*rows):
    return Document.of(read_chat(chat(*rows)), Choices())


def apply(document, *edits, style="chat"):
    for edit in edits:
        next_key = 1 + max(line.key for line in document.lines) if document.lines else 1
        document = edit.apply(document, Context("R1", ENGLISH, SCHEME, style, next_key=max(next_key, 100)))
    return document


def written(document):
    return [write_main_tier(line.utterance) for line in document.lines]


@pytest.mark.parametrize("style", ["salt", "chat"])
@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("(the dog) the dog ran.", "<the dog> [/] the dog ran ."),
        ("<the dog> [/] the dog ran .", "<the dog> [/] the dog ran ."),
        ("(the cat) the dog ran.", "<the cat> [//] the dog ran ."),
        ("um he ran?", "&-um he ran ?"),
        ("(um) he ran!", "&-um he ran !"),
        ("&-um (he) he *is XX.", "&-um he [/] he 0is xxx ."),
        ("I want XX now.", "I want xxx now ."),
        ("I want xxx now.", "I want xxx now ."),
        ("he *is running.", "he 0is running ."),
        ("ba* ball.", "&+ba ball ."),
        ("ba- ball.", "&+ba ball ."),
        ("he goed [: went] .", "he goed [: went] ."),
        ("and then>", "and then +..."),
        ("and then...", "and then +..."),
        ("강아지가 뛰어요.", "강아지가 뛰어요 ."),
    ],
)
def test_codes_are_read_in_either_notation(typed, meant, style):
    (utterance,) = read_typed(typed, style, ENGLISH, "draft")
    assert write_main_tier(utterance) == meant


ITEMS = ["dog", "the", "&-um", "&+ba", "xxx", "0is", "goed [: went]", "no [x 3]", "<a b> [/]", "so [//]", "(.)", ","]
ITEMS += ["&=laughs", "(be)cause", "wau@o", "Name@z:masked", "ran [*]", "<oh well> [e]", "don't", "7", "www"]
ITEMS += ["and/or", "no:", "ice+cream", "Mr_X", "3.5"]


@given(st.lists(st.sampled_from(ITEMS), max_size=7), st.sampled_from([".", "?", "+...", "+/.", '+"/.', ". [+ imit]"]))
def test_changing_one_word_loses_nothing_else(items, ending):
    text = " ".join(["first", *items, ending])
    for style in ("salt", "chat"):
        before = document(f"CHI: {text} 1-3")
        shown = write_typed(before.lines[0].utterance, style, ENGLISH, "cha")
        assert apply(before, words.Retype(1, shown), style=style) == before
        after = apply(before, words.Retype(1, shown.replace("first", "second")), style=style)
        assert written(after) == [write_main_tier(read_main_tier("", text.replace("first", "second"))[0])]


@pytest.mark.parametrize("text", ["(the dog ran.", "<the dog ran .", "   "])
def test_broken_codes_are_refused(text):
    with pytest.raises(LoquelaError):
        apply(document("CHI: hi ."), words.Retype(1, text), style="salt")


def test_typing_a_full_stop_splits_where_the_words_are():
    before = document("CHI: I ran he fell . 1-5", "%wor: I 1000_1500 ran 1500_2000 he 3000_3500 fell 3500_5000 .")
    after = apply(before, words.Retype(1, "I ran. he fell?"))
    assert written(after) == ["I ran .", "he fell ?"]
    assert [line.utterance.span for line in after.lines] == [Span(1, 2), Span(3, 5)]
    assert not any(line.utterance.estimated or line.utterance.tiers for line in after.lines)


def test_salts_other_endings_split_too_and_neighbouring_mazes_stay_apart():
    typed = words.Retype(1, "so what I> <oh no> he^ yes.")
    assert written(apply(document("CHI: hi ."), typed, style="salt")) == [
        "so what I +...",
        "<oh no> [<] he +/.",
        "yes .",
    ]
    after = apply(
        document("CHI: we [/] we [/] we ran far ."), words.Retype(1, "(we we) we ran (far) far."), style="salt"
    )
    assert written(after) == ["we [/] we [/] we ran far [/] far ."]


def test_a_split_without_word_times_says_that_it_guessed():
    after = apply(document("CHI: I ran , he fell . 0-4"), lines.Split(1, 3))
    assert [(line.utterance.text, line.utterance.estimated) for line in after.lines] == [
        ("I ran.", True),
        ("he fell.", True),
    ]
    assert after.lines[0].utterance.span.end == after.lines[1].utterance.span.start


@pytest.mark.parametrize(
    ("how", "start", "stop", "text", "result"),
    [
        ("maze", 0, 1, "", "he [/] he goed like home ."),
        ("filler", 3, 4, "", "he he goed &-like home ."),
        ("fragment", 0, 1, "", "&+he he goed like home ."),
        ("unintelligible", 2, 4, "", "he he xxx home ."),
        ("omitted", 4, 5, "to", "he he goed like 0to home ."),
        ("target", 2, 3, "went", "he he goed [: went] like home ."),
        ("replace", 3, 4, "", "he he goed home ."),
    ],
)
def test_keys_mark_words(how, start, stop, text, result):
    before, edit = document("CHI: he he goed like home ."), words.MarkWords(1, how, start, stop, text)
    assert written(apply(before, edit)) == [result]
    if how in ("maze", "filler", "fragment"):
        assert written(apply(before, edit, edit)) == written(before)


def test_labels_follow_their_words():
    labelled = apply(document("CHI: the dog goed home ."), annotating.SetLabel(1, Tag("odd", 2, 4)))
    after = apply(labelled, words.Retype(1, "um the big dog goed home"), lines.Split(1, 3))
    assert [line.readings[0].tags for line in after.lines] == [(), (Tag("odd", 1, 3),)]
    assert apply(after, lines.Merge([1, 100])).lines[0].readings[0].tags == (Tag("odd", 4, 6),)


def test_replacing_takes_whole_words_and_keeps_marks():
    after = apply(document("CHI: <the Cat> [/] the cat scattered .", "EXA: cat ?"), words.ReplaceAll("cat", "big dog"))
    assert written(after) == ["<the big dog> [/] the big dog scattered .", "big dog ?"]


def test_replacing_inside_words_and_in_one_place():
    before = document("CHI: 민쑤가 민쑤한테 .", "CHI: 민쑤는 .")
    assert written(apply(before, words.ReplaceAll("민쑤", "민수", True))) == ["민수가 민수한테 .", "민수는 ."]
    assert written(apply(before, words.ReplaceAll("민쑤", "민수", True, (1, 1)))) == ["민쑤가 민수한테 .", "민쑤는 ."]


def test_slashed_morphemes_survive_other_edits():
    before = Document.of(read_salt("$ Child, Examiner\nC he he jump/ed over dog/s.\n"), Choices())
    after = apply(before, words.MarkWords(1, "maze", 0, 1), lines.Split(1, 3), lines.Merge([1, 100]))
    assert write_typed(after.lines[0].utterance, "salt", ENGLISH, "slt") == "(he) he jump/ed over dog/s."


def test_comments_stay_with_their_utterances():
    before = document("CHI: a b .", "@Comment: here", "CHI: c .", "CHI: d .")
    after = apply(before, lines.Split(1, 1), lines.Insert(None, "EXA", "z"))
    assert after.lines[after.header.notes[-1].before].utterance.text == "c."


def test_speakers_are_swapped_renamed_and_chosen():
    before = document("CHI: a .", "EXA: b .")
    edits = speakers.SwapSpeakers("CHI", "EXA"), speakers.ChooseTarget("EXA"), speakers.RenameSpeaker("EXA", "PAR")
    after = apply(before, *edits)
    assert [line.utterance.speaker for line in after.lines] == ["PAR", "CHI"]
    assert [(s.id, s.target) for s in after.header.speakers] == [("CHI", False), ("PAR", True)]
    assert after.choices.target == "PAR"


def test_a_renamed_speaker_keeps_their_chat_headers():
    headers = "@ID:\teng|x|CHI|||||Target_Child|||\n@Birth of CHI:\t01-JAN-2020\n@Date:\t01-JAN-2024\n"
    before = read_chat(f"@Begin\n@Participants:\tCHI Target_Child\n{headers}*CHI:\thi .\n@End\n")
    written = write_chat(apply(Document.of(before, Choices()), speakers.RenameSpeaker("CHI", "KID")).transcript)
    assert "CHI" not in written and read_chat(written).speaker("KID").age_months == pytest.approx(48, abs=0.1)


@pytest.mark.parametrize(
    ("edit", "limit"),
    [
        (words.Retype(1, "a. " * 201), "200 sentences"),
        (words.Retype(1, ("a " * 1600 + ". ") * 2), "3,000 words"),
        (lines.Merge([1, 2]), "3,000 words"),
        (words.MarkWords(1, "replace", 0, 1, "b " * 1500), "3,000 words"),
    ],
)
def test_an_edit_past_a_limit_is_refused(edit, limit):
    with pytest.raises(LoquelaError, match=limit):
        apply(document(*["CHI: " + "go " * 1600 + "."] * 2), edit)


def test_a_later_pitch_edit_takes_the_place_of_an_earlier_one():
    edits = annotating.SetPitch(10, [100] * 6), annotating.SetPitch(12, [0, 0]), annotating.SetPitch(15, [0], True)
    after = apply(document("CHI: a ."), *edits)
    assert [(e.frame, e.hz) for e in after.choices.pitch_edits] == [(10, (100, 100)), (12, (0, 0)), (14, (100,))]


def any_edit(rng, now, number):
    place = rng.randrange(len(now.lines))
    key, size = now.lines[place].key, len(now.lines[place].utterance.tokens)
    start = rng.randrange(size + 1)
    stop = rng.randint(start, size)
    return rng.choice(
        [
            words.Retype(key, rng.choice(["x y z.", "one. two three?", "(a) a b", f"word{number}"])),
            words.MarkWords(
                key, rng.choice(["maze", "filler", "unintelligible", "omitted", "replace"]), start, stop, "q"
            ),
            lines.Split(key, start),
            lines.Merge([line.key for line in now.lines[place : place + 2]]),
            lines.Insert(rng.choice([key, None]), "NEW", "new one"),
            lines.Delete([key] if len(now.lines) > 1 else []),
            lines.Retime(key, (number, number + 2)),
            annotating.SetLabel(key, Tag("odd", start, stop)),
            speakers.SwapSpeakers("CHI", "EXA"),
        ]
    )


@given(st.integers(0, 10**6))
def test_any_edits_keep_the_model_whole_and_can_be_undone(seed):
    rng = random.Random(seed)
    states = [document("CHI: <a b> [/] a b c . 0-2", "@Comment: c", "EXA: d , e ? 2-4", "CHI: &-um f [*] g . 5-9")]
    for number in range(8):
        context = Context("R1", ENGLISH, SCHEME, next_key=100 * (number + 1))
        try:
            states.append(now := any_edit(rng, states[-1], number).apply(states[-1], context))
        except LoquelaError:
            continue
        assert len({line.key for line in now.lines}) == len(now.lines)
        for line in now.lines:
            scopes = [*line.utterance.marks, *(tag for reading in line.readings for tag in reading.tags)]
            assert all(0 <= scope.start <= scope.stop <= len(line.utterance.tokens) for scope in scopes)
    now = states[-1]
    for before, after in reversed(list(zip(states, states[1:], strict=False))):  # noqa: RUF007
        now = reverted(now, before, after)
        assert now == before


@given(st.text("ab 가X0.?,()<>[]{}*/&-+:@~^%|'\x15\n=", max_size=24), st.sampled_from(["salt", "chat"]))
def test_anything_typed_is_refused_or_can_be_shown_and_exported(text, style):
    try:
        after = apply(document("CHI: a b . 0-2"), words.Retype(1, text), style=style)
    except LoquelaError:
        return
    assert all(line.utterance.tokens for line in after.lines)
    for line in after.lines:
        assert write_typed(line.utterance, style, ENGLISH, "cha")
    assert len(read_chat(write_chat(after.transcript)).utterances) == len(after.lines)
    assert write_salt(after.transcript, None)


@pytest.mark.parametrize("gems", [(), ("@G: play",)])
def test_activities_are_exported_as_gems(gems):
    after = apply(document(*gems, "CHI: a .", "CHI: b .", "CHI: c ."), lines.SetActivity([2], "story"))
    around = "play" if gems else ""
    assert [u.activity for u in read_chat(write_chat(after.transcript)).utterances] == [around, "story", around]
