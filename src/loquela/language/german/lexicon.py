"""German word lists, and syllables from spelling."""

import re

from loquela.language.base import Lexicon, words
from loquela.language.question_words import QuestionWords

LEXICON = Lexicon(
    mental=words(
        "denken nachdenken gedanke wissen glauben meinen/VERB vermuten raten überlegen erinnern vergessen verstehen"
        " merken bemerken kennen erkennen entscheiden idee vorstellen erwarten lernen zweifeln ahnen ahnung träumen"
        " planen wollen möchten wünschen hoffen"
    ),
    emotion=words(
        "froh fröhlich glücklich freuen freude traurig unglücklich wütend wut böse sauer ärgern ärgerlich zornig angst"
        " ängstlich fürchten erschrecken erschrocken sorge nervös überrascht überraschen erstaunt staunen aufgeregt"
        " stolz schämen peinlich eifersüchtig neidisch einsam langweilen enttäuscht lieben hassen weinen lachen lächeln"
        " zufrieden beleidigt erleichtert ekeln gefühl"
    ),
    deictic=words("dies dieser diese dieses jener der/PRON hier da/ADV dort dahin dorthin jetzt"),
    vague=words("ding dings dingsda sache zeug etwas irgendwas irgendetwas jemand irgendwer irgendwo irgendwie"),
    first_person=words("ich mich mir mein meiner wir uns unser"),
    second_person=words("du dich dir dein deiner euch euer"),
    routine=words("ja jo nein nee nö doch okay ok genau mhm hm aha ach oh ah äh ähm hallo tschüss danke bitte gut so"),
    small=words(
        "der die das den dem ein eine einen einem ich du er sie es wir ihr mir dir mich dich ist sind bin bist war hat"
        " hab habe hast haben zu in im an auf mit von und aber oder nicht was wo wer da hier auch noch mal dann"
    ),
    formulas=frozenset({"weiß nicht", "ich weiß nicht", "weiß ich nicht", "guten tag", "gute nacht"}),
    alternative=words("oder"),
    joining=words("und"),
)

QUESTION_WORDS = QuestionWords(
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
    embedding=words("weißt weisst wisst weiß weiss erinnerst siehst sagen zeigen erzählen erklären ob"),
    tags=words("ne nicht gell gelt okay ja stimmt's stimmts oder"),
)

_NUCLEUS = re.compile(r"(?<=q)u[aeiou]+|aa|ee|oo|ie|ei|ey|ai|ay|au|eu|äu|(?<=t)io(?=n)|[aeiouyäöüé]")


def syllables(word: str) -> int:
    return max(1, len(_NUCLEUS.findall(word.lower())))
