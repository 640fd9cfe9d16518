"""The `language` family: length, vocabulary, grammar, fluency and rate, from the transcript."""

from loquela.measures.language import counts, grammar, ipsyn, verb_placement, vocabulary, word_classes

PARTS = (counts.PART, vocabulary.PART, word_classes.PART, grammar.PART, ipsyn.PART, verb_placement.PART)
