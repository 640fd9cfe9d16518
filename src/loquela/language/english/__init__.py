"""English."""

from loquela.language.base import Grammar, Language, Morphemes, words
from loquela.language.english.lexicon import LEXICON, syllables
from loquela.language.english.morphemes import affixes, clan_affixes, looks_inflected, salt_affixes
from loquela.language.english.questions import asks_wh
from loquela.language.english.trees import revise, spell_out, split
from loquela.language.english.verbs import findings
from loquela.pretrained.spacy_pipelines import pipeline

ENGLISH = Language(
    "en",
    "eng",
    "English",
    names=words("englisch anglais 영어"),
    fillers=words("uh uhh um umm uhm er erm"),
    maze_fillers=words("ah eh hm hmm mm"),
    stumbles=words("i he she we they the a an and but my to of it's he's i'm"),
    is_typical=words(
        "the and i you it is to he she that we they this what of my it's not with have yes yeah go want"
    ).__contains__,
    morphemes=Morphemes(clan_affixes, salt_affixes, looks_inflected),
    grammar=Grammar(
        pipeline("en_core_web_sm", "English", "MIT", 13),
        revise,
        split,
        spell_out=spell_out,
        affixes=affixes,
        findings=findings,
    ),
    lexicon=LEXICON,
    syllables=syllables,
    asks_wh=asks_wh,
)
