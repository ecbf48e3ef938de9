"""Sets up `.venv` if need be and opens the workbench. Arguments go to `recallscope`."""

import sys

from environment import prepare, run

prepare("notebook" if "notebook" in sys.argv[1:2] else "")
run("-m", "recallscope_workbench", *sys.argv[1:])
