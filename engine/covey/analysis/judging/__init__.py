"""How good a result is: its verdict, its scores, and how it compares with others."""
