"""Loads and runs any model: devices, downloads, encoders, entailment and chat models."""
