"""Prints what a sandbox must know of this interpreter. Even Python 2 can parse this file."""

import sys

sys.path.pop(0)  # This folder, whose files must not hide the standard library's.

import glob
import json
import os
import site

facts = {"version": sys.version_info[:3]}  # type: dict[str, object]
if sys.version_info >= (3, 9):  # noqa: UP036
    from importlib.machinery import EXTENSION_SUFFIXES
    from urllib.parse import unquote, urlsplit

    folders = [os.path.abspath(folder) for folder in sys.path]
    for folder in list(folders):
        for name in glob.glob(os.path.join(glob.escape(folder), "*.dist-info", "direct_url.json")):
            try:
                with open(name, "rb") as file:
                    origin = json.load(file)
                if origin["dir_info"]["editable"]:
                    folders.append(unquote(urlsplit(origin["url"]).path))
            except (OSError, ValueError, LookupError):
                pass
    facts.update(
        executable=sys.executable,
        binary_tag=EXTENSION_SUFFIXES[0],
        prefixes=sorted({sys.prefix, sys.base_prefix, sys.exec_prefix, sys.base_exec_prefix}),
        import_folders=[folder for folder in folders if os.path.exists(folder)],
        user_base=site.getuserbase(),
    )
print("stemma-probe " + json.dumps(facts))
