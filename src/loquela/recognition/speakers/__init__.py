"""Who speaks when, and whether each is a child or an adult."""
