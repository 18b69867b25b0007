"""Sources, the store and search; and web pages for background."""
