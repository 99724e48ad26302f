"""Map against a dict, and Buffer against bytes."""

import ctypes
import subprocess
from ctypes import POINTER, c_char_p, c_size_t, c_uint64, c_void_p

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.glapi.spied_build import ROOT

SOURCE = """
#include "glapi/runtime/containers.c"
int shortages;
void out_of_memory(void) { shortages++; }
uintptr_t get(const Map *map, uint64_t key) { return map_get(map, key); }
size_t list(const Map *map, uint64_t *keys) { size_t n = 0; MAP_EACH(entry, map) keys[n++] = entry->key; return n; }
"""
WORD = 1 << 64
# map_home multiplies by this. Dividing by it gives keys whose home is near the table's end, so that runs wrap round.
INVERSE = pow(0x9E3779B97F4A7C15, -1, WORD)
CROWDED = st.builds(lambda home, low: ((home << 32) + low) * INVERSE % WORD, st.integers(-3, 1), st.integers(0, 5))
KEYS = CROWDED | st.integers(0, 40) | st.integers(0, WORD - 1)


class Map(ctypes.Structure):
    _fields_ = (("entries", c_void_p), ("mask", c_size_t), ("count", c_size_t))


class Buffer(ctypes.Structure):
    _fields_ = (("data", c_void_p), ("bytes", c_size_t), ("capacity", c_size_t))


@pytest.fixture(scope="module")
def c(tmp_path_factory):
    path = tmp_path_factory.mktemp("containers") / "containers.so"
    subprocess.run(
        ["cc", "-O2", "-shared", "-fPIC", f"-I{ROOT}", "-xc", "-", "-o", path], input=SOURCE.encode(), check=True
    )
    library = ctypes.CDLL(str(path))
    for function, result, arguments in (
        (library.get, c_size_t, (POINTER(Map), c_uint64)),
        (library.list, c_size_t, (POINTER(Map), c_void_p)),
        (library.map_set, None, (POINTER(Map), c_uint64, c_size_t)),
        (library.map_remove, c_size_t, (POINTER(Map), c_uint64)),
        (library.map_free, None, (POINTER(Map),)),
        (library.buffer_append, None, (POINTER(Buffer), c_char_p, c_size_t)),
        (library.buffer_extend, c_void_p, (POINTER(Buffer), c_size_t)),
        (library.buffer_reuse, c_void_p, (POINTER(Buffer), c_size_t)),
        (library.buffer_free, None, (POINTER(Buffer),)),
    ):
        function.restype, function.argtypes = result, arguments
    return library


@settings(max_examples=40)
@given(
    st.lists(st.tuples(KEYS, st.none() | st.integers(1, WORD - 1)), min_size=30, max_size=150),
    st.randoms(use_true_random=True),
)
def test_map_behaves_as_a_dict(c, steps, chance):
    table, model = Map(), {}
    emptying = [(key, None) for key, _ in chance.sample(steps, len(steps))]
    for key, value in steps + emptying:
        if value is None:
            assert c.map_remove(table, key) == model.pop(key, 0)
        else:
            c.map_set(table, key, value)
            model[key] = value
        keys = (c_uint64 * (table.mask + 1))()
        assert {each: c.get(table, each) for each in keys[: c.list(table, keys)]} == model
        assert (table.count, c.get(table, key)) == (len(model), model.get(key, 0))
    c.map_free(table)


@given(st.lists(st.none() | st.binary(max_size=300)))
def test_buffer_keeps_what_was_appended_since_it_was_emptied(c, steps):
    buffer, model = Buffer(), b""
    for data in steps:
        if data is None:
            assert c.buffer_reuse(buffer, 0)
        else:
            c.buffer_append(buffer, data, len(data))
        model = b"" if data is None else model + data
        assert ctypes.string_at(buffer.data, buffer.bytes) == model
    c.buffer_free(buffer)


def test_buffer_gives_back_the_memory_of_a_far_larger_job(c):
    buffer = Buffer()
    c.buffer_reuse(buffer, 64 << 20)
    c.buffer_reuse(buffer, 100)
    assert buffer.bytes == 100 <= buffer.capacity < 1 << 20
    c.buffer_free(buffer)


def test_buffer_that_cannot_grow_says_so_and_keeps_its_bytes(c):
    buffer, shortages = Buffer(), ctypes.c_int.in_dll(c, "shortages")
    c.buffer_append(buffer, b"kept", 4)
    assert c.buffer_extend(buffer, 1 << 62) is None
    assert (shortages.value, ctypes.string_at(buffer.data, buffer.bytes)) == (1, b"kept")
    c.buffer_free(buffer)
