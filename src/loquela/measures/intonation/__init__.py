"""The `intonation` family: the shapes of whole utterances' pitch and intensity (Kiss 2017 §6.2.2, §6.2.3)."""

from loquela.measures.intonation import shapes, slam

PARTS = (shapes.PART, slam.PART)
