"""ONIX for Books, releases 2.1 and 3, in which publishers and wholesalers send their lists."""
