"""The `semantics` family: coherence, cohesion, unexpected language, retellings and verbal fluency."""

from loquela.measures.semantics import coherence, cohesion, content_units, retelling, unexpected, verbal_fluency

PARTS = (
    coherence.PART,
    cohesion.PART,
    unexpected.PART,
    retelling.WORDS,
    retelling.MEANING,
    content_units.PART,
    verbal_fluency.PART,
)
