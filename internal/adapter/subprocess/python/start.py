"""Starts the modules that serve a Python function to assay. Needs Python 3.9 or later.

Users install nothing, so each module comes as two arguments, its name and its source,
after those that it imports. The last argument holds the settings.

Many processes start at once. So the modules import what only some calls need when
they need it, and define TYPE_CHECKING for themselves, since typing is slow to import.
"""

import sys

# A project's own json.py or inspect.py must not stand in for the modules that ours import.
sys.path[:] = [entry for entry in sys.path if entry]

parts = sys.argv[1:-1]
del sys.argv[1:-1]
for name, source in zip(parts[::2], parts[1::2]):
    sys.modules[name] = type(sys)(name)
    exec(source, vars(sys.modules[name]))
sys.modules["_assay_serve"].main()
