"""The web app in which listeners rate clips, and in which the owner approves and follows them."""
