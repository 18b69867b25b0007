"""Precision, recall and IHUM of written rationale, and the judges that decide them."""
