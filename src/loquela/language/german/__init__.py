"""German, and Swiss German as a language of its own."""

from dataclasses import replace

from loquela.language.base import Grammar, Language, words
from loquela.language.german.lexicon import LEXICON, QUESTION_WORDS, syllables
from loquela.language.german.trees import revise, spell_out, split
from loquela.language.german.verbs import findings
from loquela.pretrained.spacy_pipelines import pipeline

GERMAN = Language(
    "de",
    "deu",
    "German",
    names=words("ger deutsch allemand 독일어"),
    fillers=words("äh ähh ähm ähmm öh öhm ehm"),
    maze_fillers=words("eh hm hmm mh mm"),
    stumbles=words("ich du er wir und aber eine im mit"),
    is_typical=words(
        "der die das und ich ist nicht ein eine wir auf mit hat den dann auch ja nein sie zu da noch"
    ).__contains__,
    grammar=Grammar(
        pipeline("de_core_news_sm", "German", "MIT", 15),
        revise,
        split,
        lemmatised=False,
        spell_out=spell_out,
        findings=findings,
    ),
    lexicon=LEXICON,
    syllables=syllables,
    asks_wh=QUESTION_WORDS,
)

SWISS_GERMAN = replace(
    GERMAN,
    code="gsw",
    chat_code="gsw",
    name="Swiss German",
    names=words("schweizerdeutsch"),
    is_typical=frozenset().__contains__,
    grammar=None,
    asks_wh=replace(QUESTION_WORDS, anywhere=QUESTION_WORDS.anywhere | words("wänn wele weli weles wohi")),
)
