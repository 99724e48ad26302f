"""What a program's shaders do that bears on drawing them at another resolution, or more than once."""

import re
from collections.abc import Iterator, Sequence
from enum import IntFlag

from glwall.glsl import vocabulary
from glwall.glsl.rewrite import POINT_SIZE
from glwall.glsl.stages import Shader, Stage, StageKind
from glwall.glsl.syntax import Kind, Node


class Facts(IntFlag):
    """As in renderer/replay/core/shader_questions.h."""

    HAS_EFFECTS = 1
    FETCHES_COLOURS = 2
    COUNTS_PIXELS = 4
    SETS_POINT_SIZE = 16


_STRUCT = re.compile(r"\bstruct\s++(\w+)")
_TELLTALES = {
    Facts.HAS_EFFECTS: ("imageStore", "tomic", "buffer"),
    Facts.FETCHES_COLOURS: ("gl_LastFrag", "framebuffer_fetch"),
    Facts.COUNTS_PIXELS: ("",),
    Facts.SETS_POINT_SIZE: ("gl_PointSize",),
}


def possible_facts(program: Sequence[Shader]) -> Facts:
    """For text that cannot be read: all that its letters do not rule out."""
    text = "".join(shader.source for shader in program)
    return Facts(sum(fact for fact, words in _TELLTALES.items() if any(word in text for word in (*words, "##"))))


def facts_of(stages: Sequence[Stage]) -> Facts:
    facts = Facts(0)
    for stage in stages:
        built_in = stage.called - stage.definitions.keys()
        if any(map(vocabulary.STORE.fullmatch, built_in)) or _writes_buffer(stage):
            facts |= Facts.HAS_EFFECTS
        if stage.kind.ends_vertices:
            facts &= ~Facts.SETS_POINT_SIZE  # only the last counts
            if any(POINT_SIZE.search(shader.text.body) for shader in stage.shaders):
                facts |= Facts.SETS_POINT_SIZE
        if stage.kind is not StageKind.FRAGMENT:
            continue
        if stage.words & vocabulary.FRAMEBUFFER_VARIABLES or any("inout" in d.qualifiers for d in stage.declarations):
            facts |= Facts.FETCHES_COLOURS
        if "gl_FragCoord" in stage.words or any(map(vocabulary.counts_pixels, stage.called)):
            facts |= Facts.COUNTS_PIXELS
    return facts


def unknowns(stages: Sequence[Stage]) -> Iterator[str]:
    """What the allow-list lacks, in the same order on every node."""
    for stage in stages:
        declared = {name for each in stage.declarations for name in (each.type, *each.names)}
        for function in (each for each in stage.reachable if "struct" in each.words):
            declared.update(_STRUCT.findall(function.text, function.body, function.end))
        for name in sorted(stage.called):
            if name in stage.definitions:
                if stage.kind is StageKind.FRAGMENT and vocabulary.DERIVATIVE.fullmatch(name):
                    yield f"a shader's own function named {name}"
            elif name not in declared and not vocabulary.is_known_function(name):
                yield f"the built-in {name[:60]}"
        for name in sorted(word for word in stage.words if word.startswith("gl_")):
            if not vocabulary.is_known_variable(name):
                yield f"the built-in {name[:60]}"
        for name in sorted({name for shader in stage.shaders for name in shader.text.extensions}):
            if name not in vocabulary.EXTENSIONS:
                yield f"the extension {name[:60]}"


def _writes_buffer(stage: Stage) -> bool:
    """Many shaders leave out `readonly`, and only read."""
    names: set[str] = set()
    for block in stage.declarations:
        if "buffer" in block.qualifiers and "readonly" not in block.qualifiers:
            names.update(block.names or (name for member in block.members for name in member.names))
    writers = writers_of(stage)
    return any(
        target.root().text in names
        for function in stage.reachable
        if not function.words.isdisjoint(names)
        for node in function.tree().walk()
        for target in written_by(node, stage, writers)
    )


def writers_of(stage: Stage) -> set[str]:
    """The functions that have output parameters."""
    return {
        name
        for name, overloads in stage.definitions.items()
        if any(parameter.is_output for function in overloads for parameter in function.parameters)
    }


def written_by(node: Node, stage: Stage, writers: set[str]) -> Sequence[Node]:
    if node.kind is Kind.ASSIGNMENT or (node.kind is Kind.UNARY and node.text in ("++", "--")):
        return node.children[:1]
    if node.kind is not Kind.CALL:
        return ()
    is_known = node.text in stage.definitions or vocabulary.is_known_function(node.text)  # else perhaps a subroutine
    may_write = node.text in writers or node.text in vocabulary.WITH_OUTPUT_PARAMETERS or not is_known
    return node.children[1:] if may_write else ()


def fragment_outputs(stage: Stage) -> list[str]:
    declarations = (each for each in stage.declarations if each.qualifiers & {"out", "inout"})
    return [name for each in declarations for name in each.names if not name.startswith("gl_")]
