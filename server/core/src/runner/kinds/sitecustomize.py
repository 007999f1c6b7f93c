"""Python loads this at its start in a scratch copy. It makes editable installs lead into the copy."""

import os
import sys


def in_copy(path: str) -> str:
    below = os.path.relpath(os.path.realpath(path), os.environ["AMBIT_WORK_TREE"])
    parts = below.split(os.sep)
    is_installed = "site-packages" in parts or "lib-dynload" in parts or os.path.exists(os.path.join(path, "os.py"))
    return path if parts[0] == os.pardir or is_installed else os.path.join(os.environ["AMBIT_COPY"], below)


sys.path[:] = [in_copy(path) if os.path.isabs(path) else path for path in sys.path]

# Setuptools maps each package of a flat project by name, and puts no folder on the path.
for name, finder in list(sys.modules.items()):
    if name.startswith("__editable__") and hasattr(finder, "MAPPING"):
        finder.MAPPING.update({package: in_copy(path) for package, path in finder.MAPPING.items()})
