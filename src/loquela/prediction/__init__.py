"""Classifiers and rating models that are evaluated by participant, and age norms."""
