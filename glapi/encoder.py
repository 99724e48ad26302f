"""Emits the shim's side: a function that records each command, and the wrappers that the program calls."""

from glapi import shapes
from glapi.c_text import array_bytes, driver_function, element_bytes, function, is_nullable, source_file, three_sides
from glapi.classify import Api, CommandSpec, Handling
from glapi.registry import Command, Parameter
from glapi.rules.display_lists import Listing
from glapi.rules.rule import End, Slot
from glapi.rules.shadow import OUTSIDE_PRIMITIVES, SKIPPED_WITHOUT_PREVIEW
from glapi.rules.support import UNREGISTERED_EXTENSIONS

TOP_HEADER = "capture/shim/interpose/interpose.h"
RUN_AT_ONCE = (Listing.IMMEDIATE, Listing.UNLISTED)


def encoder(api: Api) -> str:
    parts = [*map(_recorder, api.forwarded)]
    wrapped = {spec.name: spec for spec in api.commands.values() if _is_wrapped(spec)}
    parts += map(_wrapper, wrapped.values())
    aliases = {alias: root for alias, root in api.aliases.items() if root in wrapped}
    parts += [f'EXPORT __typeof__({root}) {alias} __attribute__((alias("{root}")));' for alias, root in aliases.items()]
    parts += map(_unsupported, api.unsupported)
    names = sorted([*wrapped, *aliases, *(command.name for command in api.unsupported)])
    parts += [
        "const Wrapper interpose_gl_wrappers[] = {",
        *(f'    {{"{name}", (void *){name}}},' for name in names),
        "};",
    ]
    parts.append(f"const size_t interpose_gl_wrapper_count = {len(names)};")
    listed = (f"    [OP_{spec.name}] = true," for spec in api.forwarded if spec.listing not in RUN_AT_ONCE)
    parts += ["const bool retained_is_listed[OP_COUNT] = {", *listed, "};"]
    known = sorted([*api.shown_extensions, *(f"GL_{short}" for short in UNREGISTERED_EXTENSIONS.split())])
    parts += ["const char *const queries_known_extensions[] = {", *(f'    "{name}",' for name in known), "};"]
    parts.append(f"const size_t queries_known_extension_count = {len(known)};\n")
    return source_file(TOP_HEADER, api.sources[End.SHIM], parts)


def _is_wrapped(spec: CommandSpec) -> bool:
    return not spec.is_own and (spec.handling is Handling.FORWARDED or spec.has_capture or bool(spec.rules))


def _is_ordered(spec: CommandSpec) -> bool:
    """Whether the call touches what threads share: named objects or the cache."""
    return any(isinstance(shape, shapes.OutOfLine | shapes.Name) for shape in spec.shapes) or bool(_retains(spec))


def _retains(spec: CommandSpec) -> list[str]:
    statements = spec.statements(Slot.RETAINS)
    for parameter, shape in spec.arguments:
        match shape:
            case shapes.Names(count, space, "create"):
                statements.append(f"retained_create_names({space}, {count}, {parameter.name});")
            case shapes.Names(count, space, "delete"):
                statements.append(f"retained_delete_names({space}, {count}, {parameter.name});")
    return statements


def _array(parameter: Parameter, shape: shapes.Shape) -> str:
    name, size, nullable = parameter.name, array_bytes(parameter, shape), is_nullable(shape)
    match shape:
        case shapes.Elements(_, kind, _, buffer):
            array = f"safe_program_array({name}, {size}, {kind}, {nullable})"
            return f"vertex_buffers_with_stride({array}, {buffer})" if buffer else array
        case shapes.Names():
            return f"safe_program_array({name}, {size}, KIND_PLAIN, {nullable})"
        case shapes.Image(sides, pixel_format, pixel_type):
            return (
                f"marshal_image({name}, {len(sides)}, {three_sides(sides)}, {pixel_format}, {pixel_type}, {nullable})"
            )
        case shapes.CompressedImage(sides):
            return f"marshal_compressed_image({name}, {len(sides)}, {three_sides(sides)}, imageSize)"
        case shapes.Text():
            return f"safe_program_array({name}, {name} ? strlen({name}) + 1 : 1, KIND_TEXT, false)"
    return name


def _recorder(spec: CommandSpec) -> str:
    arrays = [(parameter, shape) for parameter, shape in spec.arguments if isinstance(shape, shapes.OutOfLine)]
    body = [f"Array {parameter.name}_array = {_array(parameter, shape)};" for parameter, shape in arrays]
    body += [f"if ({parameter.name}_array.bytes < 0) return;" for parameter, _ in arrays]
    inline_arrays = [parameter.name for parameter, shape in spec.arguments if isinstance(shape, shapes.Inline)]
    # stream_begin_record would have loaded the driver.
    body += [f"if (UNLIKELY(!{name})) return interpose_load_driver();" for name in inline_arrays]
    if _is_ordered(spec):
        body.append("stream_lock();")
    body += [f"stream_put_array(&{parameter.name}_array);" for parameter, _ in arrays]
    body.append(f"uint32_t *at = stream_begin_record(OP_{spec.name}, WORDS_{spec.name});")
    for parameter, shape in spec.arguments:
        if isinstance(shape, shapes.Inline):
            each = element_bytes(parameter)
            count = shape.count or shape.capacity
            body.append(f"at = stream_put_inline(at, {parameter.name}, ({count}) * {each}, {shape.capacity} * {each});")
        elif not isinstance(shape, shapes.OutOfLine):
            body.append(
                f"at = stream_put_inline(at, &{parameter.name}, sizeof {parameter.name}, sizeof {parameter.name});"
            )
    body.append("(void)at;")
    body += [f"if (!shim_thread.is_direct) {{ {statement} }}" for statement in _retains(spec)]
    if _is_ordered(spec):
        body.append("stream_unlock();")
    inline = "" if arrays else "ALWAYS_INLINE "
    return function(f"{inline}void record_{spec.name}({spec.command.signature})", body)


def _wrapper(spec: CommandSpec) -> str:
    command = spec.command
    call = f"{driver_function(spec)}({command.arguments})"
    head = f"EXPORT {command.result} {spec.name}({command.signature})"
    record = f"record_{spec.name}({command.arguments});"
    before, after = spec.statements(Slot.CAPTURE_BEFORE), spec.statements(Slot.TRACK, Slot.CAPTURE_AFTER)
    conditions = spec.conditions(Slot.RECORD_IF)
    shadow = f"if (!shim_thread.skips_draws) {call};" if spec.matches(SKIPPED_WITHOUT_PREVIEW) else f"{call};"
    outside = spec.matches(OUTSIDE_PRIMITIVES) or spec.statements(Slot.TRACK)
    is_special = before or after or conditions or outside or spec.has_capture or _is_ordered(spec)
    if spec.handling is Handling.FORWARDED and not is_special:
        return function(head, [record, shadow])  # the fast path: stream_begin_record copes with having no context

    keep, give = ("", "") if command.result == "void" else (f"{command.result} result = ", " result")
    passes = "!shim_thread.context || shim_thread.context->in_primitive" if outside else "!shim_thread.context"
    body = [f"if (UNLIKELY({passes})) {{ interpose_load_driver(); {keep}{call}; return{give}; }}"]
    body += before
    if conditions:
        record = f"if ({' && '.join(conditions)}) {record}"
    if spec.has_capture:
        body.append(f"{keep}capture_{spec.name}({command.arguments});")
        body += [shadow] if spec.matches(SKIPPED_WITHOUT_PREVIEW) else []
    elif spec.handling is not Handling.FORWARDED:
        body.append(f"{keep}{call};")
    elif any(isinstance(shape, shapes.Names) and shape.use == "create" for shape in spec.shapes):
        body += [f"{call};", record]
    else:
        body += [record, shadow]
    return function(head, [*body, *after, f"return{give};"])


def _unsupported(command: Command) -> str:
    entry = f'((__typeof__({command.name}) *)interpose_unsupported_command("{command.name}"))'
    statement = f"{'' if command.result == 'void' else 'return '}{entry}({command.arguments});"
    return function(f"EXPORT COLD {command.result} {command.name}({command.signature})", [statement])
