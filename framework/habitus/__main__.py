"""`python -m habitus` is the `habitus` command."""

from habitus.cli import main

main()
