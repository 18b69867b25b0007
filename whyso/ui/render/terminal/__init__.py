"""Records as terminal text. Nothing from a thread is read as markup."""
