"""English word lists, and syllables from spelling."""

import re

from loquela.language.base import Lexicon, words
from loquela.language.syllables import vowel_groups

LEXICON = Lexicon(
    mental=words(
        "think thought know believe guess wonder remember forget understand realize realise notice decide decision idea"
        " imagine pretend suppose expect figure learn mean doubt suspect assume recognize recognise dream plan want"
        " wish hope prefer intend"
    ),
    emotion=words(
        "happy happily happiness glad sad sadly unhappy upset angry angrily anger mad furious annoy annoyed cross/ADJ"
        " afraid scare scared scary frighten frightened fear terrify terrified worry worried nervous anxious surprise"
        " surprised shock shocked amaze amazed excite excited exciting proud ashamed embarrass embarrassed guilty"
        " jealous lonely bored disappoint disappointed frustrate frustrated love hate enjoy cry laugh smile sorry"
        " grumpy cheerful delighted relieved miserable disgusted feeling"
    ),
    deictic=words("this these those that/PRON that/DET here there/ADV now"),
    vague=words("thing stuff something someone somebody somewhere anything whatever thingy whatsit"),
    first_person=words("i me my mine myself we us our ours ourselves"),
    second_person=words("you your yours yourself yourselves"),
    routine=words(
        "yes yeah yep yup yah ya no nope nah okay ok alright right sure mhm uhhuh uhuh mm hm hmm huh oh ah ooh uh um hi"
        " hello hey bye goodbye byebye thanks thank please sorry well wow uhoh oops"
    ),
    small=words(
        "a an the i you he she it we they me him her us them my your his its our their this that these those is are am"
        " was were be do does did have has had can will to of in on at for with and but or so not what where who there"
        " here it's that's what's there's he's she's i'm you're they're don't one"
    ),
    formulas=frozenset({"i don't know", "good morning", "good night"}),
    alternative=words("or"),
    joining=words("and"),
)

_SILENT = re.compile(
    r"(?<=[^aeiouy])e(?=(?:'s|'ll|'d|'re|'ve)?$)(?<![bcdfgkpstz]le)|(?<=[^aeiouytd])e(?=d$)(?<![bcdfgkpstz]le)"
    r"|(?<=[^aeiouyszxcg])(?<![cs]h)e(?=s$)(?<![bcdfgkpstz]le)|(?<=[gq])ue(?=s?$)|(?<=[aeiou][^aeiouy])e(?=ly$|ful|ment|m[ae]n|ball|w[ao]|board)"
    r"|(?<=^som)e(?=.{3})|(?<=ev)e(?=ry)|(?<='[rv])e$|(?<=^ey)e"
)
_HEARD = re.compile(
    r"[aeiouy](?=ing$)|(?<![cts])i(?=[ao])|[dszl]n't$|[td]'(?:ll|d|re|ve)$|(?<=[^aeiou])[aeiou]y(?=[eo][rn])|^idea|^may(?=be)|(?<=^any)o"
    r"|(?<=^ever)y(?=o)|[^aeiouy]i(?=e(?:r|st)$)|^qui(?=et)"
)


def syllables(word: str) -> int:
    parts = re.split(r"[-+_]", word.lower())
    return sum(max(1, vowel_groups(_SILENT.sub("", part)) + len(_HEARD.findall(part))) for part in parts if part)
