"""Edits as pure functions from one document to the next."""
