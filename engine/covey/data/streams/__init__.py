"""Files of any size, read a batch of rows at a time."""
