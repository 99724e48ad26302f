"""Proves that gl_Position is matrices times one attribute, so that a box round the attribute bounds the draw.

Only plain assignments at the top level of `main` give a variable a known value. Any other statement makes all that it
may write unknown.
"""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple, TypeAlias

from glwall.glsl.facts import writers_of, written_by
from glwall.glsl.outline import Declaration
from glwall.glsl.stages import Shader, Stage, StageKind
from glwall.glsl.syntax import Kind, Node

MOST_FACTORS = 12

# The factors from left to right, and then the attribute. A matrix goes by its name in GL, with ' if it is transposed.
# A digit keeps so many components of what follows, and takes the others from (0, 0, 0, 1).
Product: TypeAlias = tuple[str, ...]


class _Matrix(NamedTuple):
    factors: Product


class _Component(NamedTuple):
    of: Product
    number: int


class _Vector(NamedTuple):
    components: tuple[_Component | float, ...]


_Value: TypeAlias = _Matrix | _Vector | None

_DEFAULTS = (0.0, 0.0, 0.0, 1.0)
_WIDTHS = {"vec2": 2, "vec3": 3, "vec4": 4}
_MATRIX_TYPES = ("mat4", "mat4x4")
_STACKS = ("gl_ProjectionMatrix", "gl_ModelViewMatrix")
_COMPOUND = frozenset(("{", "if", "for", "while", "do", "switch", "case", "default"))
_OTHER_PLACES = frozenset(("gl_ViewportIndex", "gl_ViewportMask", "gl_Layer"))
_NUMBERING = frozenset(("gl_PrimitiveID", "gl_BaseVertex", "gl_BaseVertexARB", "gl_DrawID", "gl_DrawIDARB"))
_LOW_PRECISION = re.compile(r"\b(?:mediump|lowp)\b")
_NOT_PLAIN = re.compile(r"\[|\bcomponent\b")
_ZERO_OR_ONE = re.compile(r"([01])(?:\.0*[fF]?)?")
_DEEPEST = 4 * MOST_FACTORS


def numbers_primitives(stages: Sequence[Stage]) -> bool:
    """Whether the shaders could tell one draw from several draws of its parts."""
    return any(not stage.words.isdisjoint(_NUMBERING) for stage in stages)


def leaves_vertices(stages: Sequence[Stage]) -> bool:
    """To fixed function."""
    return all(stage.kind is StageKind.FRAGMENT for stage in stages)


def prove_placement(stages: Sequence[Stage]) -> Product | None:
    placing = [stage for stage in stages if stage.kind is not StageKind.FRAGMENT]
    if [stage.kind for stage in placing] != [StageKind.VERTEX]:
        return None
    (stage,) = placing
    mains = stage.definitions.get("main", ())
    is_rough = any(each.text.is_es and _LOW_PRECISION.search(each.text.body) for each in stage.shaders)
    if len(mains) != 1 or is_rough or not stage.words.isdisjoint(_OTHER_PLACES):
        return None
    with_main = next(each for each in stage.shaders if mains[0] in each.outline.functions)
    return _Prover(stage, with_main).run(mains[0].tree())


def _whole(product: Product, width: int = 4) -> _Vector | None:
    return _Vector(tuple(_Component(product, i) for i in range(width))) if len(product) <= MOST_FACTORS else None


def _product_of(value: _Value) -> Product | None:
    if not isinstance(value, _Vector) or len(value.components) != len(_DEFAULTS):
        return None
    first = value.components[0]
    if not isinstance(first, _Component):
        return None
    for kept in range(len(_DEFAULTS), 0, -1):
        if value.components == (*(_Component(first.of, i) for i in range(kept)), *_DEFAULTS[kept:]):
            return first.of if kept == len(_DEFAULTS) else (str(kept), *first.of)
    return None


def _transposed(matrix: _Matrix) -> _Matrix:
    return _Matrix(tuple(name[:-1] if name.endswith("'") else f"{name}'" for name in reversed(matrix.factors)))


def _multiply(left: _Value, right: _Value) -> _Value:
    if isinstance(left, _Matrix) and isinstance(right, _Matrix):
        factors = left.factors + right.factors
        return _Matrix(factors) if len(factors) <= MOST_FACTORS else None
    if isinstance(right, _Matrix):
        left, right = _transposed(right), left
    product = _product_of(right)
    return _whole(left.factors + product) if isinstance(left, _Matrix) and product else None


def _inputs(shader: Shader) -> Iterator[tuple[str, _Value]]:
    """A member of a block with an instance name comes as `instance.member`."""
    yield "gl_Vertex", _whole(("gl_Vertex",))
    yield "gl_ModelViewProjectionMatrix", _Matrix(_STACKS)
    yield from ((name, _Matrix((name,))) for name in _STACKS)

    def is_plain(declaration: Declaration) -> bool:
        return not _NOT_PLAIN.search(shader.text.body, declaration.start, declaration.end)

    for each in shader.outline.declarations:
        if each.qualifiers & {"in", "attribute"} and each.type in _WIDTHS and is_plain(each):
            yield from ((name, _whole((name,), _WIDTHS[each.type])) for name in each.names)
        if "uniform" not in each.qualifiers or "struct" in each.qualifiers:
            continue
        if each.type in _MATRIX_TYPES and is_plain(each):
            yield from ((name, _Matrix((name,))) for name in each.names)
        matrices = (member for member in each.members if member.type in _MATRIX_TYPES and is_plain(member))
        for name in (name for member in matrices for name in member.names):
            yield from ((f"{instance}.{name}", _Matrix((f"{each.type}.{name}",))) for instance in each.names)
            if not each.names:
                yield name, _Matrix((name,))


class _Prover:
    def __init__(self, stage: Stage, with_main: Shader) -> None:
        self._stage = stage
        self._writers = writers_of(stage)
        self._inputs = dict(_inputs(with_main))
        self._values: dict[str, _Value] = {}  # of what has been written or declared since
        others = (function for function in stage.reachable if function.name != "main")
        self._written_elsewhere = {name for function in others for name in self._written(function.tree())}

    def run(self, body: Node) -> Product | None:
        ends = set()
        for statement in body.children:
            if statement.kind is Kind.RETURN:
                break
            if statement.text in _COMPOUND:
                self._forget_written(statement)
                if any(node.kind is Kind.RETURN for node in statement.walk()):
                    ends.add(self._position())
                continue
            for part in statement.children:
                for each in part.children if part.kind is Kind.DECLARATION else [part]:
                    self._run_one(each, declares=part.kind is Kind.DECLARATION)
        ends.add(self._position())
        return ends.pop() if len(ends) == 1 else None

    def _position(self) -> Product | None:
        return _product_of(self._named("gl_Position"))

    def _run_one(self, node: Node, declares: bool) -> None:
        if node.kind is Kind.ASSIGNMENT and node.text == "=" and node.children[0].kind is Kind.NAME:
            target, value = node.children
            self._forget_written(value)
            self._values[target.text] = self._evaluate(value, _DEEPEST)
            return
        self._forget_written(node)
        if declares:
            self._values[(node.children[0] if node.kind is Kind.ASSIGNMENT else node).root().text] = None

    def _written(self, tree: Node) -> Iterator[str]:
        return (each.root().text for node in tree.walk() for each in written_by(node, self._stage, self._writers))

    def _forget_written(self, tree: Node) -> None:
        self._values.update(dict.fromkeys(self._written(tree)))

    # What another function writes is never known, wherever that is called.
    def _named(self, name: str, member: str = "") -> _Value:
        if name in self._written_elsewhere:
            return None
        if member:
            return None if name in self._values else self._inputs.get(f"{name}.{member}")
        return self._values[name] if name in self._values else self._inputs.get(name)

    def _evaluate(self, node: Node, depth: int) -> _Value:
        if not depth:
            return None
        if node.kind is Kind.NAME:
            return self._named(node.text)
        if node.kind is Kind.NUMBER:
            number = _ZERO_OR_ONE.fullmatch(node.text)
            return _Vector((float(number[1]),)) if number else None
        if node.kind is Kind.BINARY and node.text == "*":
            return _multiply(*(self._evaluate(each, depth - 1) for each in node.children))
        if node.kind is Kind.MEMBER:
            return self._member(node.children[0], node.text, depth)
        if node.kind is Kind.CALL and node.text not in self._stage.definitions:
            return self._call(node.text, [self._evaluate(each, depth - 1) for each in node.children[1:]])
        return None

    def _member(self, owner: Node, member: str, depth: int) -> _Value:
        value = self._evaluate(owner, depth - 1)
        if not isinstance(value, _Vector):
            return self._named(owner.text, member) if owner.kind is Kind.NAME else None
        places = ["xyzw"[: len(value.components)].find(letter) for letter in member]
        return None if -1 in places else _Vector(tuple(value.components[place] for place in places))

    def _call(self, name: str, arguments: Sequence[_Value]) -> _Value:
        if name == "ftransform" and not arguments:
            return _multiply(self._named("gl_ModelViewProjectionMatrix"), self._named("gl_Vertex"))
        if name == "transpose" and len(arguments) == 1 and isinstance(arguments[0], _Matrix):
            return _transposed(arguments[0])
        vectors = [each for each in arguments if isinstance(each, _Vector)]
        components = tuple(component for each in vectors for component in each.components)
        if name not in _WIDTHS or len(vectors) < len(arguments) or len(components) < _WIDTHS[name]:
            return None
        return _Vector(components[: _WIDTHS[name]])
