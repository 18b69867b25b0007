"""GitHub and GitHub Enterprise: their exports, the live service, and links to threads."""
