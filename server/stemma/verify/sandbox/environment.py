"""The environment variables that project code gets. Any other could be a secret."""

import os
import re

from stemma.verify.interpreter import Interpreter

_KEPT = re.compile(
    r"PATH|LANG|LANGUAGE|LC_\w+|TZ|(DY)?LD_LIBRARY_PATH|DJANGO_SETTINGS_MODULE"
    r"|PYTHON(PATH|HOME|UTF8|WARNINGS|NOUSERSITE|DEVMODE|DONTWRITEBYTECODE)"
    r"|PYTEST_(ADDOPTS|PLUGINS|DISABLE_PLUGIN_AUTOLOAD)"
    r"|SYSTEMROOT|SYSTEMDRIVE|WINDIR|COMSPEC|PATHEXT|USER|USERNAME|LOGNAME"
)


def environment(interpreter: Interpreter, home: str) -> dict[str, str]:
    kept = {name: value for name, value in os.environ.items() if _KEPT.fullmatch(name)}
    return kept | {
        "PATH": os.pathsep.join([str(interpreter.executable.parent), kept.get("PATH", os.defpath)]),
        "PYTHONHASHSEED": "0",  # Or versions would differ in the order of their sets.
        "PYTHONUSERBASE": interpreter.user_base,
        **dict.fromkeys(("HOME", "USERPROFILE", "TMPDIR", "TEMP", "TMP"), home),
    }
