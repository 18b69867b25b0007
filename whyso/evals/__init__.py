"""Labelled data, a module that declares each evaluation, and the runner that they share."""
