"""A thread's one main decision, from which every view starts."""
