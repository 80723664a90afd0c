"""Tables larger than memory: a sample settles the model, and then every block passes through it."""
