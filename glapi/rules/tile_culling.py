"""Tile culling follows what is in buffers and where vertex arrays point, as asking the driver would stall it."""

from glapi.rules.rule import Rule

_BOUND = "cull_bound_buffer(target)"
_READING = "client_float_reading(normalized)"


def _tells(pattern: str, call: str, only_if: str = "cull_is_on()") -> Rule:
    return Rule(pattern, only_if=only_if, replay_after=f"cull_{call}")


_BUFFERS = [
    *(
        rule
        for prefix, buffer in (("", _BOUND), ("Named", "buffer"))
        for rule in (
            _tells(f"{prefix}BufferData", f"buffer_defined({buffer}, size, data, cull_is_usage(usage), false)"),
            _tells(
                f"{prefix}BufferStorage", f"buffer_defined({buffer}, size, data, cull_are_storage_flags(flags), true)"
            ),
            _tells(f"{prefix}BufferSubData", f"buffer_written({buffer}, offset, size, data)"),
            _tells(f"Clear{prefix}Buffer(Sub)?Data", f"buffer_spoiled({buffer})"),
        )
    ),
    _tells(
        "CopyBufferSubData",
        "buffer_copied(cull_bound_buffer(readTarget), cull_bound_buffer(writeTarget), readOffset, writeOffset, size)",
    ),
    _tells("CopyNamedBufferSubData", "buffer_copied(readBuffer, writeBuffer, readOffset, writeOffset, size)"),
    _tells("BindBuffer", "buffer_bound_alone(target, buffer)"),
    _tells("BindBuffer(Base|Range|OffsetEXT)", "buffer_bound(target, 1, &buffer)"),
    _tells("BindBuffers(Base|Range)", "buffer_bound(target, count, buffers)"),
    _tells("Tex(ture)?Buffer(Range)?", "buffer_bound(GL_TEXTURE_BUFFER, 1, &buffer)"),
    _tells("TransformFeedbackBuffer(Base|Range)", "buffer_bound(GL_TRANSFORM_FEEDBACK_BUFFER, 1, &buffer)"),
]


def _in_object(pattern: str, call: str) -> Rule:
    return _tells(pattern, call, only_if="cull_has_array_object()")


def _bound_and_named(bound: str, named: str, function: str, arguments: str) -> list[Rule]:
    return [
        _tells(bound, f"{function}(cull_bound_array(), {arguments})"),
        _tells(named, f"{function}(vaobj, {arguments})"),
    ]


_ARRAYS = [
    _in_object("BindVertexArray", "array_exists(cull_bound_array())"),
    _tells("CreateVertexArrays", "arrays_created(n, arrays)"),
    _in_object("VertexPointer", "array_pointed(SLOT_POSITION, size, type, READ_FLOAT, stride, pointer)"),
    _in_object("InterleavedArrays", "array_lost(cull_bound_array())"),
    _tells("VertexAttribDivisor", "array_divided(index, divisor)"),
    _tells("VertexArrayElementBuffer", "elements_attached(vaobj, buffer)"),
    *(
        rule
        for letter, reading in (("", _READING), ("I", "READ_INTEGER"), ("L", "READ_DOUBLE"))
        for rule in (
            _in_object(
                f"VertexAttrib{letter}Pointer",
                f"array_pointed(client_generic_slot(index), size, type, {reading}, stride, pointer)",
            ),
            *_bound_and_named(
                f"VertexAttrib{letter}Format",
                f"VertexArrayAttrib{letter}Format",
                "array_formatted",
                f"attribindex, size, type, {reading}, relativeoffset",
            ),
        )
    ),
    *(
        rule
        for verb, value in (("Enable", "true"), ("Disable", "false"))
        for rule in (
            _in_object(verb, f"capability_switched(cap, {value})"),
            _in_object(f"{verb}ClientState", f"capability_switched(array, {value})"),
            _in_object(
                f"{verb}VertexAttribArray", f"array_enabled(cull_bound_array(), client_generic_slot(index), {value})"
            ),
            _tells(f"{verb}VertexArrayAttrib", f"array_enabled(vaobj, client_generic_slot(index), {value})"),
        )
    ),
    *_bound_and_named("VertexAttribBinding", "VertexArrayAttribBinding", "array_routed", "attribindex, bindingindex"),
    *_bound_and_named("VertexBindingDivisor", "VertexArrayBindingDivisor", "binding_divided", "bindingindex, divisor"),
    *_bound_and_named(
        "BindVertexBuffer", "VertexArrayVertexBuffer", "bindings_filled", "bindingindex, 1, &buffer, &offset, &stride"
    ),
    *_bound_and_named(
        "BindVertexBuffers", "VertexArrayVertexBuffers", "bindings_filled", "first, count, buffers, offsets, strides"
    ),
]

RULES = [
    *_BUFFERS,
    *_ARRAYS,
    Rule("wallRestart", replay_before="cull_cache_will_restart()"),
    _tells("PolygonMode", "polygon_mode_set(mode)"),
    _tells("PointParameterfv", "point_parameter_set(pname, params)"),
    _tells("PointParameteriv", "point_parameter_set(pname, NULL)"),
]
