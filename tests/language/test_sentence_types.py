import pytest

from loquela.formats.prose import read_prose
from loquela.language import language_named
from loquela.language.sentence_types import sentence_type

# The English ones are of the kinds that Kiss 2017 §4.2.7 finds hard.
WH = {
    "en": [
        "What sort of games do you play?",
        "How many legs has it got?",
        "You ate what?",
        "Where's the cat, Mom?",
        "Is it a boat, or what?",
        "There was a king, and a what?",
        "Make what?",
        "And so when did he tell you that, do you think?",
        "Do you walk to school or how do you get there?",
        "So why, for instance, does a bird need a nest?",
        "When you get home, what do you do?",
        "When you get home what do you do?",
        "She said, who are you?",
        "With which hand?",
        "Hey Sam, where you going?",
        "What do you think it is?",
        "Whatcha doing?",
        "You want which one?",
    ],
    "de": ["Wo ist der Ball?", "Und was machst du?", "Mit wem spielst du?", "Du willst was?"],
    "fr": ["C'est quoi ça?", "Qu'est-ce que tu fais?", "Il est où?", "Et qui est-ce qui dort?"],
    "ko": ["이거 뭐야?", "어디에 가?", "누가 왔어?", "왜 울어?", "뭐가 있어?", "어디가 아파?"],
}
YES_NO = {
    "en": [
        "You're leaving?",
        "But is it yours?",
        "You fed the fish, right?",
        "It's cold, isn't it?",
        "Do you want milk or juice?",
        "You mean Ann, who's only nine, drives a car?",
        "And so when he said that to you, do you think you would answer?",
        "Do you know where it went?",
        "Remember what we saw?",
        "You know what?",
        "That's what you wanted, isn't it?",
        "That's what you wanted?",
        "I'll show you how it works, okay?",
        "Is that the boy who fell?",
        "Do you cry when you are sad?",
        "Can you tell me what happened?",
        "Where is it, is it here?",
        "And there was a frog, on a stone, who was singing?",
    ],
    "de": ["Hast du Hunger?", "Weißt du, wo er ist?", "Willst du was essen?", "Ist das so wie gestern?"],
    "fr": ["Est-ce que tu viens?", "Tu sais où il est?", "C'est le chien qui dort?", "Tu veux que je vienne?"],
    "ko": ["밥 먹었어?", "이게 뭔지 알아?", "뭔가 있어?"],
}


def kind(text, language="en"):
    (utterance,) = read_prose("A", text)
    return sentence_type(utterance, language_named(language))


@pytest.mark.parametrize(("expected", "examples"), [("wh", WH), ("yes_no", YES_NO)])
@pytest.mark.parametrize("language", ["en", "de", "fr", "ko"])
def test_questions(expected, examples, language):
    assert [text for text in examples[language] if kind(text, language) != expected] == []


def test_the_transcribers_mark_decides_all_else():
    texts = ["What a mess!", "Aren't they sweet.", "What he likes is cake.", "And then he...", "no mark"]
    assert [kind(text) for text in texts] == ["exclamation", "statement", "statement", "abandoned", ""]


def test_a_question_word_in_a_maze_does_not_count():
    assert kind("<what is> [//] is it red?") == "yes_no"


def test_a_question_stays_whole_where_it_cannot_be_split():
    assert (kind("Qué es?", "es"), kind("xxx?")) == ("question", "question")
