"""The `timing` family: rates, pauses and durations, from syllable nuclei in the sound and from aligned phones."""
