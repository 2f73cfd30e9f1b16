"""Finding a program without looking in the working folder, which is the project's."""

import os


def find_program(name: str) -> str | None:
    """Windows looks in the working folder first, as an empty entry of the PATH does elsewhere."""
    file_name = f"{name}.exe" if os.name == "nt" else name
    files = (os.path.join(folder, file_name) for folder in os.get_exec_path())
    return next((file for file in files if _is_program(file)), None)


def _is_program(file: str) -> bool:
    return os.path.isabs(file) and os.path.isfile(file) and os.access(file, os.X_OK)
