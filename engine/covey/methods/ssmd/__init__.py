"""SSMD: constrained DBSCAN over levels of density, and the rivals in its paper."""
