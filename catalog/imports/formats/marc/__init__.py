"""MARC records: their two kinds of file, and what they say of a book."""
