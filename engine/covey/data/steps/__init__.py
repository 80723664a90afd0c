"""Steps that turn a table into another: keep some rows, and make one row per customer or the like."""
