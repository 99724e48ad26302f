"""The samplers that a shader declares, for a reader of the stream that has no driver to ask."""

import re
from typing import NamedTuple

from glwall.glsl.limits import Unreadable
from glwall.glsl.outline import Declaration, outline
from glwall.glsl.preprocessor import preprocess
from glwall.glsl.syntax import integer, parse_expression

_SAMPLER = re.compile(r"[iu]?sampler([123]D|Cube|Buffer)(Rect|MS)?(Array)?(Shadow)?")
_BINDING = re.compile(r"\bbinding\s*+=([^,()]*+)", re.IGNORECASE)


class DeclaredSampler(NamedTuple):
    name: str  # of a uniform or of a struct's member, with no subscript
    type: str  # as GLSL spells it
    binding: int  # of its first element


def declared_samplers(source: str) -> list[DeclaredSampler]:
    """Takes every extension for present. Raises Unreadable if it cannot tell."""
    text = preprocess(source, is_es=False, driver_defines=lambda version, name: True)
    if text.problem:
        raise Unreadable(text.problem)
    declarations = (each for outer in outline(text.body).declarations for each in (outer, *outer.members))
    samplers = []
    for each in declarations:
        if _SAMPLER.fullmatch(each.type) and "precision" not in each.qualifiers:
            binding = _binding(text.body, each)
            samplers += [DeclaredSampler(name, each.type, binding) for name in each.names]
    return samplers


def _binding(text: str, declaration: Declaration) -> int:
    stated = _BINDING.search(text, declaration.start, declaration.type_start)
    binding = integer(parse_expression(stated[1])) if stated else 0
    if binding is None:
        raise Unreadable("a binding that is not a plain number")
    return binding
