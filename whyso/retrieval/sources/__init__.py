"""Where threads come from. `kinds.py` lists every kind of source."""
