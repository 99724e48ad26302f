"""What is wrong with a wall file, in its author's words."""

import difflib
import json
from collections.abc import Iterable, Sequence
from pathlib import Path

_MAX_LISTED = 10
_MAX_QUOTED = 70


class WallError(Exception):
    """One line for each problem, each of which starts with the file's name."""

    def __init__(self, path: Path, problems: Sequence[str], unexplained: int = 0) -> None:
        lines = list(problems[:_MAX_LISTED])
        if more := len(problems) - len(lines) + unexplained:
            lines.append(f"and {more} more problems")
        super().__init__("\n".join(f"{path}: {line}" for line in lines))


class Unusable(Exception):
    """One problem, for a caller who knows the file to turn into a WallError."""


def quote(value: object) -> str:
    """A value much as TOML spells it, with invisible characters made visible."""
    try:
        text = json.dumps(value, ensure_ascii=False, default=str)
    except (ValueError, RecursionError):
        return "something so large"
    text = "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text[: _MAX_QUOTED + 1])
    return text if len(text) <= _MAX_QUOTED else text[:_MAX_QUOTED] + "..."


def nearest(word: str, choices: Iterable[str]) -> str | None:
    by_spelling = {choice.casefold(): choice for choice in choices}
    matches = difflib.get_close_matches(word[:_MAX_QUOTED].casefold(), by_spelling, n=1)
    return by_spelling[matches[0]] if matches else None


def suggest(word: str, choices: Iterable[str]) -> str:
    """The end of a message about `word`, which is not among `choices`."""
    choices = list(choices)
    if match := nearest(word, choices):
        return f"did you mean {quote(match)}?"
    return "choose from " + ", ".join(choices[:_MAX_LISTED]) + (", ..." if len(choices) > _MAX_LISTED else "")
