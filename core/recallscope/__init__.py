"""A chat assistant with long-term memory whose every decision can be seen and replayed.

The public names are listed in `__init__.pyi`. Each is imported on first use, so that a command's
`--help` does not wait for LanceDB.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
