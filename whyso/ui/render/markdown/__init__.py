"""Results as Markdown. Nothing from a thread or a commit acts as markup or as a mention."""
