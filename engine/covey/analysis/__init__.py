"""What runs methods, and what is worked out from their results."""
