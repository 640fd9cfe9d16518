"""The `spectrum` family: the spectrum's shape and changes, formants, and the vowels and /r/ of aligned words."""

from loquela.measures.spectrum import formants, shape, vowels

PARTS = (formants.PART, vowels.PART, shape.PART)
