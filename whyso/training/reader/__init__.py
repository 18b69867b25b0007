"""Trains the reader: its network first, then the small rankers around it."""
