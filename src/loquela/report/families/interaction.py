"""A participant's part in the conversation."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from markupsafe import Markup

from loquela.language.sentence_types import QUESTIONS
from loquela.report.topics import SHOWN, Row, Topic, rows_of, say, section
from loquela.study.results import Participant

_ECHOES_LISTED = 200


def participant_section(participant: Participant) -> Markup:
    if "turns" not in participant.measured.values:
        return Markup()
    return section("Conversation", _topics(participant, rows_of(participant)))


def _topics(person: Participant, rows: Sequence[Row]) -> Iterator[Topic]:
    yield Topic(
        "Taking turns",
        say(
            person,
            "The speaker says {share_of_words_pct}% of all words, and {words_per_turn} in an average turn.",
            "A reply usually begins {response_latency_s} s after the partner has finished.",
            "{overlapping_utterances_pct}% of the utterances overlap another speaker's.",
        ),
    )
    text = say(
        person,
        "The speaker is next to speak after {questions_answered_pct}% of the partner's {partner_questions} questions.",
        "For open questions (what, where, why) it is {wh_answered_pct}%, and for yes-no questions "
        "{yes_no_answered_pct}%.",
        "{questions_asked_pct}% of the speaker's own utterances are questions.",
    )
    asked = [(a, b) for a, b in pairwise(rows) if a.table is b.table and not a.own and a["sentence_type"] in QUESTIONS]
    asked.sort(key=lambda pair: pair[0]["sentence_type"] != "wh")
    quotes = [(a["text"], b["text"]) for a, b in asked if b.own and "xxx" not in b["text"]][:3]
    quotes += [(a["text"], "(the partner goes on)") for a, b in asked if not b.own][:2]
    yield Topic("Questions", text, ("Partner's question", "Reply"), quotes)
    text = say(
        person,
        "{echoes_pct}% of the utterances repeat what the partner has just said: {exact_echoes_pct}% exactly, and "
        "{modified_echoes_pct}% in part. An echo can be an answer, a request or practice; the words alone do not say.",
        "{self_repetitions_pct}% repeat the speaker's own last words.",
        "The melody of an exact echo follows its source with a correlation of {echo_pitch_r}.",
    )
    echoes = [
        (row["echo"], row.back(row["echo_distance"])["text"], row["text"])
        for row in rows
        if row.own and row["echo"] in ("exact", "modified")
    ]
    folded = f"All {len(echoes)} echoes" if len(echoes) > 2 * SHOWN else ""
    yield Topic("Echoes", text, ("Kind", "Partner", "Echo"), echoes[:_ECHOES_LISTED], folded)
    text = say(
        person,
        "Replies follow the partner's last utterance with a correlation of {pitch_entrainment} in pitch, "
        "{loudness_entrainment} in loudness and {rate_entrainment} in rate. 0 means not at all, and in a short "
        "conversation a value of 0.3 can arise by chance.",
    )
    yield Topic("Following the partner's voice", text)
