"""The `interaction` family: turns, fillers, echoes and entrainment."""

from loquela.measures.interaction import echoes, entrainment, fillers, turns

PARTS = (turns.PART, fillers.PART, echoes.PART, entrainment.PART)
