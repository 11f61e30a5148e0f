#!/usr/bin/env python
from bookrec.__main__ import main

if __name__ == "__main__":
    main()
