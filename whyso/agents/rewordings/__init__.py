"""Finds the corrected questions that a new question asks again, in the same words or others."""
