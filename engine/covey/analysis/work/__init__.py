"""The user's work as one value, the actions that change it, and the answer that it stands for."""
