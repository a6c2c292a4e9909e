"""Scores of a result against the truth: arrays in, numbers out."""
