"""Where the process starts.

Git waits for one `stemma merge` for each file, and loading click takes longer than most merges.
So a plain call of the driver is answered here. All else, errors included, goes to `main`.
"""

import gc
import os
import sys


def start() -> None:
    if sys.argv[1:2] == ["merge"]:
        gc.disable()
        if (status := _run_driver(sys.argv[2:])) is not None:
            sys.stderr.flush()
            os._exit(status)  # Nothing is open, and tearing the interpreter down is slow.
        gc.enable()
    from stemma.cli.main import main

    main()


def _run_driver(arguments: list[str]) -> int | None:
    """The exit status, or None if nothing was done."""
    from getopt import gnu_getopt
    from pathlib import Path

    from stemma.core.text import printable
    from stemma.features.merge_driver import DEFAULT_MARKER_SIZE, MARKER_SIZES, run_driver

    try:
        pairs, (base, ours, theirs) = gnu_getopt(
            arguments, "L:", ["path=", "marker-size=", "guess"]
        )
        options = dict(pairs)
        size = int(options.get("--marker-size", DEFAULT_MARKER_SIZE))
        if size not in MARKER_SIZES:
            return None
        outcome = run_driver(
            (Path(base), Path(ours), Path(theirs)),
            options.get("--path"),
            size,
            [value for name, value in pairs if name == "-L"],
            guesses="--guess" in options,
            reports=False,
        )
    except (Exception, KeyboardInterrupt) as error:
        return 130 if isinstance(error, KeyboardInterrupt) else None
    for line in outcome.told(options.get("--path", ours)):
        print(printable(line), file=sys.stderr)
    return 0 if outcome.is_clean else 1
