"""French word lists, and syllables from spelling."""

import re

from loquela.language.base import Lexicon, words
from loquela.language.question_words import QuestionWords
from loquela.language.syllables import vowel_groups

LEXICON = Lexicon(
    mental=words(
        "penser pensée savoir croire deviner réfléchir souvenir rappeler oublier comprendre remarquer connaître"
        " reconnaître décider idée imaginer supposer apprendre douter rêver prévoir vouloir souhaiter espérer envie"
        " préférer"
    ),
    emotion=words(
        "content heureux joyeux joie triste malheureux chagrin fâché fâcher colère furieux énervé énerver peur effrayé"
        " effrayer inquiet inquiéter surpris surprendre étonné étonner excité fier honte gêné jaloux ennuyer déçu aimer"
        " adorer détester pleurer rire rigoler sourire désolé soulagé dégoûté bouder"
    ),
    deictic=words("ce cet cette ces ça cela ceci celui celle ceux celles ici là là-bas ci voilà voici maintenant"),
    vague=words("chose truc machin bidule quelqu'un"),
    first_person=words("je j' me m' moi mon ma mes mien nous notre nos"),
    second_person=words("tu te t' toi ton ta tes tien vous votre vos"),
    routine=words(
        "oui ouais non si d'accord ok hum hm mh ah oh eh euh hein ben bah bon bonjour salut merci pardon voilà"
    ),
    small=words(
        "le la les un une des du de je tu il elle on nous vous ils elles moi toi ça ce c'est est a as ai à au en dans"
        " sur et mais ou pas que qui quoi où là y"
    ),
    formulas=frozenset({"je sais pas", "sais pas", "au revoir", "bonne nuit"}),
    alternative=words("ou"),
    joining=words("et"),
)

QUESTION_WORDS = QuestionWords(
    anywhere=words("quoi pourquoi comment combien quel quelle quels quelles lequel laquelle lesquels lesquelles où"),
    at_the_edge=words("qui que qu' quand"),
    openers=words(
        "et mais ou alors ben bah oh ah hein euh donc puis maman papa à de d' avec pour chez sur dans c' est"
    ),
    embedding=words("sais savez rappelles souviens dire montrer expliquer demande"),
    tags=words("non oui d'accord"),
)

_MUTE = re.compile(
    r"(?:(?<=[gq])u)?es?$|(?<=[^m])(?<!souv)(?<!cont)(?<!par)(?<!arg)(?<!serp)(?<!cid)ent$|(?<=[gq])u(?=[aeiéè])"
)
_HIATUS = re.compile(r"é(?=[aoiué])|[aeo](?=[éèïë])|[aou]y(?=[aeoéi])|[^aeiou][lr]i(?=[aoéè]|er)")


def syllables(word: str) -> int:
    """As in the north of France, with no closing mute e."""
    parts = re.split(r"[-+_]", word.lower())
    counts = (vowel_groups(_MUTE.sub("", part)) + len(_HIATUS.findall(part)) for part in parts if part)
    return sum(max(1, count) for count in counts)
