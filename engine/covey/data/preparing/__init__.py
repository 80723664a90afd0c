"""From a table to a matrix: roles, scaling, blanks and idle columns."""
