"""The Kappa subset ensemble (Odebode et al., 2022): the right k is where unlike methods agree."""
