"""`python -m stemma`."""

import os
import sys

if __name__ == "__main__":
    # `-m` puts the working folder first on the path, where a project could shadow our imports.
    if sys.path and sys.path[0] == os.getcwd():
        del sys.path[0]

    from stemma.cli.start import start

    start()
