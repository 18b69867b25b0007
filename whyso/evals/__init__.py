"""Labelled data, scorers, baselines, and the training that needs them."""
