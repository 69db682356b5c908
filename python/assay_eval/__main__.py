"""The assay command, as `assay` or `python -m assay_eval`."""

from ._binary import main

main()
