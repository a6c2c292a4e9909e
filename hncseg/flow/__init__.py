"""The parametric minimum-cut solver: arrays in, arrays out."""
