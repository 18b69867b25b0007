"""GitLab: its live API, and saved replies of it."""
