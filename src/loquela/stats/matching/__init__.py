"""Matched groups: keep the most participants such that every test of balance has p >= alpha (Kiss 2017 ch. 5)."""
