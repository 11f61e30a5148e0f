"""Imports that repeat, from a folder or an address."""
