#!/usr/bin/env python
from kbportal.cli import main

if __name__ == "__main__":
    main()
