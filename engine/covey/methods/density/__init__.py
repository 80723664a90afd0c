"""Methods and measures that follow where the rows are dense."""
