"""German, and Swiss German as a language of its own."""

from dataclasses import replace

from loquela.language.base import Grammar, Language, words
from loquela.language.german.morphemes import segment
from loquela.language.german.trees import revise
from loquela.language.question_words import QuestionWords

_QUESTION_WORDS = QuestionWords(
    anywhere=words(
        "wer wen wem wessen wo wohin woher wann warum wieso weshalb weswegen wozu womit wofür wovon worauf woran worin"
        " worüber worum wodurch wobei wonach wovor woraus wieviel wieviele wievielte welcher welches welchen welchem"
        " wo's wer's wie's"
    ),
    at_the_edge=words("was wie welche"),
    openers=words(
        "und aber oder also ja nein na ach oh hey so dann jetzt hm äh okay guck kuck schau sag mal mama papa du"
        " mit für von zu an auf in aus um bei über nach"
    ),
    embedding=words("weißt weisst wisst wissen weiß weiss erinnerst erinnern siehst sagen zeigen erzählen erklären ob"),
    tags=words("oder ne nicht gell gelt okay ja stimmt's stimmts"),
)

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
    grammar=Grammar("de_core_news_sm", revise, segment=segment),
    asks_wh=_QUESTION_WORDS,
)

SWISS_GERMAN = replace(
    GERMAN,
    code="gsw",
    chat_code="gsw",
    name="Swiss German",
    names=words("schweizerdeutsch"),
    is_typical=frozenset().__contains__,
    grammar=None,
    asks_wh=replace(_QUESTION_WORDS, anywhere=_QUESTION_WORDS.anywhere | words("wänn wele weli weles wohi")),
)
