"""Labelled threads in, a miner's folder out. `train.py` is where it starts."""
