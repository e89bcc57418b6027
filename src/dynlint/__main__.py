"""`python -m dynlint`."""

import os
import sys

if __name__ == "__main__":
    # `-m` puts the working folder first, where a project's own `random.py` would be imported.
    if sys.path and os.path.abspath(sys.path[0]) == os.getcwd():
        del sys.path[0]

    from dynlint.cli.main import main

    main()
