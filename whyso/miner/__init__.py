"""A Thread in, Solutions out. `miner.py` explains the three steps; `paper/` is DRMiner."""
