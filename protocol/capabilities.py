"""What a node's GL driver can do, and what all the nodes of a wall can do."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self


@dataclass(frozen=True)
class Capabilities:
    """`versions` and `extensions` have the keys "gl", "core" and "es"; an API that is lacking has no key."""

    versions: dict[str, tuple[int, int]]
    extensions: dict[str, frozenset[str]]
    limits: dict[int, int]
    alignments: dict[int, int]
    driver: str

    def to_json(self) -> str:
        extensions = {api: sorted(names) for api, names in self.extensions.items()}
        return json.dumps({**vars(self), "extensions": extensions})

    @classmethod
    def from_json(cls, text: str) -> Self:
        """Raises ValueError if the text is not what `to_json` writes."""
        try:
            fields = json.loads(text)
            return cls(
                {api: (int(major), int(minor)) for api, (major, minor) in fields["versions"].items()},
                {api: frozenset(map(str, names)) for api, names in fields["extensions"].items()},
                {int(name): int(value) for name, value in fields["limits"].items()},
                {int(name): int(value) for name, value in fields["alignments"].items()},
                str(fields["driver"]),
            )
        except (AttributeError, KeyError, TypeError) as error:
            raise ValueError(f"malformed capabilities: {error!r}") from error

    @classmethod
    def common(cls, nodes: Sequence["Capabilities"]) -> Self:
        """What a program may rely on. A limit binds even if only one node states it."""
        apis = [api for api in nodes[0].versions if all(api in node.versions for node in nodes)]
        limits: dict[int, int] = {}
        alignments: dict[int, int] = {}
        for node in nodes:
            limits |= {name: min(value, limits.get(name, value)) for name, value in node.limits.items()}
            alignments |= {name: max(value, alignments.get(name, value)) for name, value in node.alignments.items()}
        return cls(
            {api: min(node.versions[api] for node in nodes) for api in apis},
            {api: frozenset.intersection(*(node.extensions.get(api, frozenset()) for node in nodes)) for api in apis},
            limits,
            alignments,
            "; ".join(dict.fromkeys(node.driver for node in nodes)),
        )
