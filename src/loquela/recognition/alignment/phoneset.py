"""The acoustic models' phones, which are English, and which of them stand in for any other sound."""

import unicodedata
from functools import cache

from loquela.transcript.phone import is_vowel


def pairs(text: str) -> dict[str, str]:
    """A table written as `key=value`, with spaces between its entries."""
    return dict(entry.split("=") for entry in text.split())


IPA = pairs(
    "AA=ɑ AE=æ AH=ʌ AO=ɔ AW=aʊ AY=aɪ B=b CH=tʃ D=d DH=ð EH=ɛ ER=ɝ EY=eɪ F=f G=ɡ HH=h IH=ɪ IY=i JH=dʒ K=k L=l M=m N=n"
    " NG=ŋ OW=oʊ OY=ɔɪ P=p R=ɹ S=s SH=ʃ T=t TH=θ UH=ʊ UW=u V=v W=w Y=j Z=z ZH=ʒ"
)
NAMES = (*IPA, "SIL")
"""In ARPAbet. A model's phone is its index here."""
SILENCE = len(IPA)

# `|` parts the phones of which any may do, the likeliest first; `+` parts those that follow each other.
_ENGLISH = {symbol: name for name, symbol in IPA.items()} | pairs("ə=AH ɚ=ER")
_OTHERS = _ENGLISH | pairs(
    "a=AA|AH|AE ɐ=AH|AA ɒ=AA|AO ɶ=AE e=EY|IH|IY o=OW|AO|UW y=UW|IY ʏ=UH|IH ø=UH|ER|UW œ=AH|ER|UH ɜ=ER|AH ɯ=UH|IH|AH"
    " ɨ=IH ᵻ=IH ʉ=UW ɘ=AH ɵ=UH ɤ=UH ɞ=ER ə=AH|IH ʌ=AH|AO ɔ=AO|AH ɛ=EH|IH ɔʏ=OY ɑ̃=AA|AO ɛ̃=AE|AH ɔ̃=OW|AO œ̃=AH|AE"
    " ɐ̯=AH|R ʁ=HH|R|G ʀ=R|HH r=R|D ɾ=D|R|L x=HH|K χ=HH ç=SH|HH ɣ=G β=V ɸ=F ɕ=SH ʑ=ZH ʂ=SH ʐ=ZH ɲ=N+Y ʎ=L+Y ɥ=W|Y ɰ=W"
    " ʋ=V ɫ=L ɭ=L ɬ=L ɳ=N ɱ=M ʈ=T ɖ=D c=K ɟ=G q=K g=G ɦ=HH ʝ=Y ts=T+S dz=D+Z pf=P+F tɕ=JH|CH dʑ=JH"
    " p=P|B t=T|D k=K|G b=B|P d=D|T ɡ=G|K z=Z|S pʰ=P tʰ=T kʰ=K tɕʰ=CH"
)


@cache
def stand_ins(symbol: str, *, english: bool) -> tuple[tuple[int, ...], ...]:
    """The models' phones for an IPA symbol: one or more in a row, each with its alternatives."""
    table = _ENGLISH if english and symbol in _ENGLISH else _OTHERS
    plain = "".join(letter for letter in unicodedata.normalize("NFD", symbol) if unicodedata.category(letter) == "Ll")
    found = table.get(symbol) or table.get(symbol.rstrip("ː")) or table.get(plain)
    found = found or "+".join(table[letter] for letter in plain if letter in table)
    found = found or ("AH" if is_vowel(symbol) else "T|HH")
    return tuple(tuple(NAMES.index(name) for name in step.split("|")) for step in found.split("+"))
