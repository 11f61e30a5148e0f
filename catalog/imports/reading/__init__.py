"""From files to checked tables, with the help of the formats. Nothing here writes."""
