"""Running the integer and boolean subset of Python on Z3 terms, one path at a time."""
