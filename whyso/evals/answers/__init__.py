"""`whyso eval answers`: questions are asked of a whole corpus, and the quotes are scored."""
