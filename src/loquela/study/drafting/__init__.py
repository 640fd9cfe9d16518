"""Drafts for the recordings of a study that have no transcript."""

from loquela.study.drafting.run import Drafted, draft_study

__all__ = ["Drafted", "draft_study"]
