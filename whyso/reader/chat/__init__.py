"""The chat reader: a large model reads the threads, with tools to look further."""
