"""From a recipe to a result, in cached stages."""
