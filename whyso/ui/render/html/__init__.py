"""Records as HTML, for the chat page. Nothing from a thread is read as markup."""
