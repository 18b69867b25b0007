"""Labelled data in, weights out: the miner, and the weights of search."""
