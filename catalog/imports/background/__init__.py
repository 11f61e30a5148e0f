"""Importing data that only informs the lists."""
