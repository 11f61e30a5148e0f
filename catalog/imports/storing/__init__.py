"""From checked tables to the database. Nothing here knows of files or formats."""
