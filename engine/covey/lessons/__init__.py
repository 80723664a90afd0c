"""The lessons. Each is a frozen value of its controls, from which it makes its pictures and sentences."""
