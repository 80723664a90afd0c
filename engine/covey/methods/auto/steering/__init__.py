"""How Auto follows links and named rows, and what it asks next."""
