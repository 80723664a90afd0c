"""From a file to a matrix: reading, column roles, preparation and generators."""
