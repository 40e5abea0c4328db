"""`python -m tempsafe_lint`."""

import os
import sys

if __name__ == "__main__":
    # `-m` puts the working directory first on the path, where a checked file called `json.py`
    # would be imported, and so run, in place of the standard library's.
    if sys.path[0] == os.getcwd():
        del sys.path[0]

    from tempsafe_lint.cli import main

    sys.exit(main())
