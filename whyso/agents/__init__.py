"""The graph, a file for each of its six agents, and what they share. Start with graph.py."""
