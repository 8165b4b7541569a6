"""`python -m game` is `emberframe play`."""

import sys

from engine.cli import main

sys.exit(main(["play", *sys.argv[1:]]))
