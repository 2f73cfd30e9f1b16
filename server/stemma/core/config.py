"""Reading settings: the user's file, then the project's `[tool.stemma]`, then the editor's."""

import difflib
import re
import tomllib
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple, get_args

import msgspec

from stemma.core.folders import config_folder
from stemma.core.settings import USER_ONLY, Provider, Rule, Section, Settings, Severity

Table = Mapping[str, Any]


class Config(NamedTuple):
    settings: Settings
    problems: tuple[str, ...]
    """Why each setting that was left out is wrong. The others still apply."""


def load_config(root: Path, editor: Table | None = None) -> Config:
    problems: list[str] = []
    user_file, project_file = config_folder() / "config.toml", root / "pyproject.toml"
    project = dict(project_table(project_file, problems) or {})
    for key in USER_ONLY:
        if project.pop(key, None) is not None:
            problems.append(
                f"pyproject.toml: `{key}` is ignored, because a repository may not name a program "
                f"or an address. Set it in {user_file}."
            )
    editor = dict(editor or {})
    # Editors read settings from the repository too, and these say where keys and data are sent.
    for key in ("model", "search"):
        if editor.pop(key, None):
            problems.append(f"Editor settings: `{key}` is ignored. Set it in {user_file}.")
    layers = {
        str(user_file): _read_toml(user_file, problems),
        "pyproject.toml": project,
        "Editor settings": editor,
    }
    accepted: Table = {}
    for origin, table in layers.items():
        for name, setting in _one_by_one(table):
            try:
                msgspec.convert(candidate := _overlay(accepted, setting), Settings)
                accepted = candidate
            except msgspec.ValidationError as error:
                problems.append(f"{origin}: `{name}` is ignored. {_advice(name, error)}")
    return Config(msgspec.convert(accepted, Settings), tuple(problems))


def project_table(pyproject: Path, problems: list[str]) -> Table | None:
    """The `[tool.stemma]` table, if the file has one."""
    tool = _read_toml(pyproject, problems).get("tool")
    table = tool.get("stemma") if isinstance(tool, dict) else None
    return table if isinstance(table, dict) else None


def _read_toml(path: Path, problems: list[str]) -> Table:
    try:
        data = path.read_bytes() if path.stat().st_size else b""  # It may link to a device.
        is_utf16 = data.startswith((b"\xff\xfe", b"\xfe\xff"))
        return tomllib.loads(data.decode("utf-16" if is_utf16 else "utf-8-sig", "replace"))
    except FileNotFoundError:
        return {}
    except (OSError, RecursionError, tomllib.TOMLDecodeError) as error:
        problems.append(f"{path} cannot be read, so its settings are ignored: {error}.")
        return {}


def _one_by_one(table: Table) -> Iterator[tuple[str, Table]]:
    """Each setting's dotted name, and a table that holds it alone."""
    for key, value in table.items():
        # The model's fields are valid only together.
        if isinstance(value, Mapping) and key != "model":
            yield from ((f"{key}.{name}", {key: inner}) for name, inner in _one_by_one(value))
        elif value is not None:
            yield key, {key: value}


def _overlay(below: Table, above: Table) -> Table:
    merged = dict(below)
    for key, value in above.items():
        both_tables = isinstance(value, Mapping) and isinstance(below.get(key), Mapping)
        merged[key] = _overlay(below[key], value) if both_tables else value
    return merged


def _advice(name: str, error: msgspec.ValidationError) -> str:
    known = [*_names(Settings()), *(f"check.rules.{rule}" for rule in get_args(Rule))]
    if name in known:
        cause = re.sub(r" - at `.*", "", str(error)) + "."
        if cause.startswith("Invalid enum value"):
            choices = get_args(Provider) if name == "model" else (*get_args(Severity), "off")
            return f"{cause} Use one of {', '.join(f'`{choice}`' for choice in choices)}."
        return cause
    nearest = difflib.get_close_matches(name.lower().replace("_", "-"), known, n=1)
    return f"Did you mean `{nearest[0]}`?" if nearest else "There is no such setting."


def _names(section: Section) -> Iterator[str]:
    for field in msgspec.structs.fields(section):
        yield field.encode_name
        if isinstance(value := getattr(section, field.name), Section):
            yield from (f"{field.encode_name}.{name}" for name in _names(value))
