import pytest

from loquela.formats.prose import read_prose
from loquela.recognition.draft import is_a_dialogue


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Where were you born? In Leeds. And what did you do there? I taught.", True),
        ("The boy takes a cookie. What is that called? A stool. It tips over.", False),
        ("Who? Where? Why? Nobody knew.", False),
        ("Why? Because. And then? Nothing. " + "It went on. " * 80, False),
    ],
)
def test_one_voice_that_answers_its_own_questions_may_be_two(text, expected):
    assert is_a_dialogue(read_prose("ADU", text)) is expected
