"""Sets up `.venv` if need be and runs the tests. Arguments go to pytest."""

import os
import sys

from environment import ROOT, prepare, run

prepare("test")
os.chdir(ROOT)
run("-m", "pytest", *sys.argv[1:])
