"""Has this been tried? `finder.py` takes an idea to the earlier threads that had the same one."""
