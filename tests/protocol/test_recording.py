"""The file format of recordings."""

import io
import struct
import zlib

import pytest
import zstandard

from glwall.protocol.recording import MAGIC, Entry, Header, Kind, Reader, RecordingError, Writer
from glwall.protocol.recording_commands import FIRST_CALL, NeedFinder, own_commands
from tests.support.records import array, record


def clear(opcode, mask=0x4000):
    return record(opcode, struct.pack("<I", mask))


def frames(count):
    opcode = own_commands()["glClear"][0]
    return [
        Entry(Kind.FRAME, 1, 1000 * i, 8, 1, 2, 64, 48, True, True, "tïtle", array(bytes([i] * 9)) + clear(opcode, i))
        for i in range(count)
    ]


def written(entries, header=None):
    """The file, and where each entry ends in it."""
    file, ends = io.BytesIO(), []
    writer = Writer(file, header or Header(["a program"], commands={"glClear": own_commands()["glClear"]}))
    for entry in [*entries, Entry(Kind.END)]:
        writer.write(entry)
        ends.append(file.tell())
    return file.getvalue(), ends[:-1]


def test_entries_come_back_as_they_were_written():
    entries = [*frames(3), Entry(Kind.WARNING, text="mind"), Entry(Kind.SOURCE_END, 1)]
    reader = Reader(io.BytesIO(written(entries)[0]))
    assert (list(reader), reader.header.program, reader.is_cut_short) == (entries, ["a program"], False)


def test_a_file_cut_at_any_byte_gives_the_entries_before_the_cut():
    data, ends = written(frames(4))
    header_end = len(written([])[0]) - (len(data) - ends[-1])
    for cut in range(1, len(data)):
        try:
            reader = Reader(io.BytesIO(data[:cut]))
        except RecordingError as error:
            assert "cut short inside its header" in str(error) and cut < min(header_end + 16, ends[0])
        else:
            assert list(reader) == frames(sum(end <= cut for end in ends))
            assert reader.is_cut_short


def test_a_change_to_any_byte_is_noticed():
    data, _ = written(frames(3))
    for at in range(len(data)):
        with pytest.raises(RecordingError, match=r"damaged|not a glwall recording|format version"):
            list(Reader(io.BytesIO(data[:at] + bytes([data[at] ^ 16]) + data[at + 1 :])))


def block(body, size=None):
    sizes = struct.pack("<II", size or len(body), zlib.crc32(body))
    return MAGIC + struct.pack("<I", 1) + sizes + struct.pack("<I", zlib.crc32(sizes)) + body


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"", "is empty"),
        (b"\x89PNG\r\n\x1a\n" + bytes(50), "not a glwall recording"),
        (MAGIC + struct.pack("<I", 2), "version 2.*newer glwall"),
        (block(b"", 1 << 31), "claims 2147483648 bytes"),
        (block(zstandard.compress(bytes(64 << 20))), "impossible size"),
        (block(zstandard.compress(bytes(40) + b"[" * 100_000)), "header is malformed"),
    ],
    ids=["empty", "foreign", "newer", "huge block", "bomb", "nested header"],
)
def test_bad_files_are_named(data, message):
    with pytest.raises(RecordingError, match=message):
        Reader(io.BytesIO(data))


def test_every_command_is_translated_from_a_renumbered_table():
    own = own_commands()
    theirs = {name: (FIRST_CALL + 3 * i, own[name][1]) for i, name in enumerate(reversed(list(own)))}

    def stream(table):
        return b"".join(array(b"abc") + record(table[name][0], b"\x08\0\1\0" * (own[name][1] - 1)) for name in own)

    data, _ = written([Entry(Kind.CHUNK, data=stream(theirs))], Header([], commands=theirs))
    assert [entry.data for entry in Reader(io.BytesIO(data))] == [stream(own)]


@pytest.mark.parametrize("command", [{"glFuture": (9, 2)}, {"glViewport": (9, 2)}], ids=["unknown", "resized"])
def test_a_strange_command_matters_only_once_it_is_used(command):
    entries = [Entry(Kind.CHUNK, data=clear(8)), Entry(Kind.CHUNK, data=clear(9))]
    reader = iter(Reader(io.BytesIO(written(entries, Header([], commands={"glClear": (8, 2), **command}))[0])))
    assert next(reader).data == clear(own_commands()["glClear"][0])
    with pytest.raises(RecordingError, match=f"uses the command '{next(iter(command))}'"):
        next(reader)


def test_needs_are_found_once():
    context = record(own_commands()["wallCreateContext"][0], struct.pack("<4I", 1, 1, 1, 45))
    chunk = context + array(b"#extension GL_ARB_a : require\n#extension GL_ARB_b : enable\n")
    finder = NeedFinder()
    assert (finder.new_needs(chunk), finder.new_needs(chunk)) == (["GL_ARB_a", "core 4.5"], [])
