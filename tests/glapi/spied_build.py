"""Builds the real shim and replay library with a way in for spies: the driver's table, and what stands in for it."""

import subprocess
from dataclasses import replace
from pathlib import Path

from glapi.__main__ import generate
from glapi.classify import Api
from glapi.encoder import encoder
from glapi.rules.rule import Slot

ROOT = Path(__file__).parents[2]

SHIM_EXPORTS = """
#include "capture/shim/core/core.h"
EXPORT void spy_on_driver(void *(*find)(const char *)) { driver_load(find); }
EXPORT void enter_context(void) { context_entered(NULL, &gl, NULL, NULL); }
EXPORT void end_chunk(void) { stream_lock(); stream_publish(); ring_end_chunk(); stream_unlock(); }
"""
REPLAY_EXPORTS = """
#include "renderer/replay/replay.h"
#include "tracker_feed.h"
EXPORT void spy_on_driver(void *(*find)(const char *)) { driver_load(find); }
"""


def build(api: Api, folder: Path) -> None:
    """Leaves capture/libglwall_shim.so and renderer/libglwall_replay.so in `folder`."""
    generate(folder)
    recorders = [
        f"EXPORT void {spec.name}({spec.command.signature}) {{ record_{spec.name}({spec.command.arguments}); }}\n"
        for spec in api.forwarded
        if spec.is_own
    ]
    # The decoder alone is diverted, and only while a spy is set.
    diversions = [
        f"EXPORT __typeof__(replay_{name}) *spy_{name};\n"
        f"#define replay_{name} (spy_{name} ? spy_{name} : replay_{name})\n"
        for name in (spec.name for spec in api.forwarded if spec.has_replay)
    ]
    diversions += [
        f"EXPORT __typeof__(feed_{name}) *spy_{name};\n"
        f"#define feed_{name}(...) (spy_{name} ? spy_{name}(__VA_ARGS__) : feed_{name}(__VA_ARGS__))\n"
        for name in (spec.name for spec in api.forwarded if spec.statements(Slot.REPLAY_INSTEAD))
    ]
    supported = encoder(replace(api, unsupported=[]))  # the others' wrappers take half the time to compile
    (folder / "encoder.c").write_text("".join([supported, SHIM_EXPORTS, *recorders]))
    decoder = folder / "decoder.c"
    decoder.write_text("".join([REPLAY_EXPORTS, *diversions, decoder.read_text()]))
    (folder / "generated").touch()
    settings = [f"OUT={folder}", f"WORK={folder}", "CFLAGS=-O0 -w"]
    keep_generated = f"--assume-old={folder}/generated"
    subprocess.run(
        ["make", "-sj2", "-f", "native.mk", keep_generated, *settings, "shim", "replay"], cwd=ROOT, check=True
    )
