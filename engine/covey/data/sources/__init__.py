"""Where a table comes from: a file, a sample, the generator or a drawing."""
