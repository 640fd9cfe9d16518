"""Listening studies: choosing the stimuli, dealing them out, and storing and scoring the answers."""
