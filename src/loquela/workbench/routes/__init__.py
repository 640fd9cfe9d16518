"""The addresses that the page calls."""
