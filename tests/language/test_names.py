import pytest

from loquela.formats.text import read_text_transcript
from loquela.language.names import likely_names, mask_text, mask_utterance, naming_tokens


@pytest.mark.parametrize(
    ("language", "text", "names"),
    [
        ("en", "Then I saw Tom's dog. Priya ran. The dog ran to Mommy. Dogs bark.", {"Tom", "Priya"}),
        ("en", "WE CALL IT BEAR. SANDRA LIKES THE GREEN ONE.", {"SANDRA"}),
        ("de", "Der Hund spielt mit Lena im Garten. Dann kommt Jonas mit dem Fahrrad.", {"Lena", "Jonas"}),
        ("fr", "Le chien joue avec Camille. C'est le ballon d'Hugo. Regarde maman.", {"Camille", "Hugo"}),
        ("ko", "민수가 공을 찼어요. 강아지가 지영이한테 갔어요.", {"민수", "지영"}),
    ],
)
def test_names_are_suggested(language, text, names):
    assert set(likely_names(read_text_transcript(f"CHI: {text}"), language)) == names


def test_a_name_is_found_with_its_endings_but_not_inside_other_words():
    (utterance,) = read_text_transcript(
        "CHI: Ann Ann's annoy planned d'Ann 민수가 민수한테는 김민수였어요 ANN"
    ).utterances
    assert naming_tokens(utterance, ["ann", "민수"]) == [0, 1, 4, 5, 6, 7, 8]
    assert naming_tokens(utterance, ["Annoy", "Ann"]) == [0, 1, 4, 8]
    masked = mask_utterance(utterance, ["ann", "민수"]).tokens
    assert [token.target for token in masked[:8]] == ["", "Name's", "", "", "d'Name", "Name가", "Name한테는", ""]
    assert mask_text("Ann's annual plan", ["Ann"]) == "Name's annual plan"
