"""Puts the questions of renderer/replay/core/shader_questions.h to the shader front end."""

from __future__ import annotations

import ctypes
from collections.abc import Sequence
from functools import cache

from glwall.glsl.dataflow import Flow, Role
from glwall.glsl.facts import fragment_outputs
from glwall.glsl.front_end import Library, doubt, rewritten, study
from glwall.glsl.limits import Unreadable, check_length
from glwall.glsl.placement import leaves_vertices, numbers_primitives, prove_placement
from glwall.glsl.reads import Sampler
from glwall.glsl.rewrite import Parts
from glwall.glsl.space_walk import find_spaces
from glwall.glsl.spaces import Space, Uniform
from glwall.glsl.stages import Shader, Stage, StageKind, stages_of
from glwall.glsl.stand_ins import Wish
from glwall.glsl.variants import fixed_probe
from glwall.renderer.native import c_api
from glwall.renderer.native.bindings import library

_ENCODING = "latin-1"  # every byte is a character, and comes back as it was

_lent: list[bytes] = []  # the texts of the last answer, which replay reads after the callback has returned


def _lend(text: str | None) -> bytes | None:
    if text is None:
        return None
    _lent.append(text.encode(_ENCODING))
    return _lent[-1]


@cache
def _library(api: int, is_es: bool) -> Library:
    """One for each API, as their drivers' macros differ."""
    return Library(is_es, lambda kind, text: library.glwall_compiles(kind, text.encode(_ENCODING)))


def _text(name: bytes | None) -> str:
    return (name or b"").decode(_ENCODING)


def _source(text: c_api.ShaderText) -> str:
    check_length(text.length)  # before it is copied
    return _text(ctypes.string_at(text.source or 0, text.length))


def answer(pointer: ctypes._Pointer[c_api.ShaderQuestion]) -> None:
    question = pointer.contents
    _lent.clear()
    shaders = _library(question.api, question.is_es)
    texts = [question.shaders[i] for i in range(question.shader_count)]
    uniforms = [question.uniforms[i] for i in range(question.uniform_count)]
    try:
        program = [shaders.shader(StageKind(text.stage), _source(text)) for text in texts]
        if question.kind == c_api.ASK_FACTS:
            _tell_facts(question, program, uniforms)
        elif question.kind == c_api.ASK_POSITION:
            _tell_position(question, program, uniforms)
        elif question.kind == c_api.ASK_SPACES:
            _tell_spaces(question, program, uniforms)
        elif question.kind == c_api.ASK_PLACEMENT:
            _tell_placement(question, stages_of(program))
        else:
            for text, new in zip(texts, _new_texts(question, program, uniforms), strict=True):
                text.rewritten = _lend(new)
            question.problem = _lend(doubt(program, Parts(question.parts)))
    except Unreadable as problem:
        question.problem = _lend(str(problem))
    else:
        question.is_answered = True


def _samplers(uniforms: Sequence[c_api.ShaderUniform]) -> list[Sampler]:
    return [Sampler(number, _text(each.name), _text(each.type)) for number, each in enumerate(uniforms)]


def _new_texts(
    question: c_api.ShaderQuestion, program: Sequence[Shader], uniforms: Sequence[c_api.ShaderUniform]
) -> list[str | None]:
    if question.kind == c_api.ASK_FIXED_PROBE:
        return [*rewritten(program[:-1], Parts(question.parts)), fixed_probe(question.unit)]
    pairs = zip(_samplers(uniforms), uniforms, strict=True)
    wishes = {sampler: Wish(uniform.wish) for sampler, uniform in pairs if uniform.wish}
    if wishes:
        question.outputs = _lend(" ".join(fragment_outputs(Stage(StageKind.FRAGMENT, program))))
    return rewritten(program, Parts(question.parts), wishes)


def _tell_facts(
    question: c_api.ShaderQuestion, program: Sequence[Shader], uniforms: Sequence[c_api.ShaderUniform]
) -> None:
    found = study(program, _samplers(uniforms))
    question.found, question.problem = found.facts, _lend(found.unknown)
    for uniform, use in zip(uniforms, found.uses, strict=True):
        uniform.found = use


def _tell_position(
    question: c_api.ShaderQuestion, program: Sequence[Shader], uniforms: Sequence[c_api.ShaderUniform]
) -> None:
    flow = Flow(stages_of(program))
    question.found = c_api.POSITION_USES_STACK * flow.uses_stack | c_api.POSITION_PINS_DEPTH * flow.pins_depth
    for uniform in uniforms:
        name = _text(uniform.name)
        uniform.found = role = flow.role(name)
        count = min(uniform.size, c_api.MOST_TRACED_ELEMENTS) if role & Role.PLACES else 0
        uniform.placing[:count] = [Role.PLACES in flow.role(f"{name}[{element}]") for element in range(count)]


def _tell_placement(question: c_api.ShaderQuestion, stages: Sequence[Stage]) -> None:
    question.found = c_api.PLACEMENT_IS_FIXED * leaves_vertices(stages)
    question.found |= c_api.PLACEMENT_NUMBERS_PRIMITIVES * numbers_primitives(stages)
    product = prove_placement(stages)
    question.outputs = _lend(" ".join(product) if product else None)


def _tell_spaces(
    question: c_api.ShaderQuestion, program: Sequence[Shader], uniforms: Sequence[c_api.ShaderUniform]
) -> None:
    known = [Uniform(_text(each.name), _text(each.type), each.size > 1) for each in uniforms]
    found = find_spaces(stages_of(program), known)
    numbers: dict[Space, int] = {}
    for uniform, own in zip(uniforms, known, strict=True):
        spaces = own.rows.root, own.columns.root, own.picked.root
        uniform.found = own.part
        uniform.spaces[:] = [numbers.setdefault(space, len(numbers) + 1) for space in spaces]
        uniform.uses[:] = [space.uses for space in spaces]
    outputs = (f"{name}={numbers[space.root]}" for name, space in found.outputs.items() if space.root in numbers)
    question.outputs = _lend(" ".join(outputs))
    question.found = c_api.SPACES_MAKE_RAYS * found.makes_rays | c_api.SPACES_LINEARISE_DEPTH * found.linearises_depth
