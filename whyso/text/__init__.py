"""Markup to text, and text to sentences."""
