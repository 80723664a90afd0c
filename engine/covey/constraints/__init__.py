"""Must-links and cannot-links: their closure, their conflicts, and making them hold."""
