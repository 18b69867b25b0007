"""A Thread in, Solutions out.

`miner.py` explains the three steps, `chat.py` has a chat model do them, and `paper/` is DRMiner.
"""
