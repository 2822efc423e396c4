#!/usr/bin/env python
"""The same command line as the `callsheet` script."""

from churnsite.cli import main

if __name__ == "__main__":
    main()
