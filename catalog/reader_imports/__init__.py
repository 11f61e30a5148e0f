"""Readers’ own imports and exports: other sites’ CSV files, and bookrec’s JSON."""
