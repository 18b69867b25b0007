"""A git repository: its commit messages, the comments in its code, and its documents."""
