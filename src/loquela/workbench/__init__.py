"""The browser workbench: a local server over a study, and the page that it serves."""
