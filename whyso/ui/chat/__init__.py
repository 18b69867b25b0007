"""The web page that `whyso chat` serves."""
