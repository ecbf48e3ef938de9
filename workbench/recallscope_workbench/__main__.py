"""`python -m recallscope_workbench` is the `recallscope` command."""

from recallscope_workbench.cli import main

main()
