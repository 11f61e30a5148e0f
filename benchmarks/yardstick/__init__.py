"""Scoring top-10 lists of books against tuned peers. It shares no code with the product."""
