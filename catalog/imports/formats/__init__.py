"""What can be imported: the standard columns, and a module for each format."""
