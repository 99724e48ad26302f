"""What the registry does not say, with a module for each feature.

A pattern is a regular expression for a command's whole name, less its `gl`. Every alternative in it must name a
command, or the build stops.

A command that needs more than a rule gets a C function: `capture_glName` in capture/shim/ stands in for the shim's
wrapper, and `replay_glName` in renderer/replay/ for the renderer's driver. The generator finds them by name.
"""

from glapi.rules import (
    analysis,
    arguments,
    buffers,
    display_lists,
    draws,
    mappings,
    objects,
    offaxis,
    shadow,
    snapshot,
    tile,
    tile_culling,
    tracker,
    vertex_arrays,
)

# A command's hooks run in this order, and within a feature in the order of its rules. The order matters here:
# - Arguments are mended before anything reads them.
# - The snapshot's hooks see the vertex arrays and the preview as the call left them.
# - The hooks for mapped buffers come last, so that the shim settles them after all else.
FEATURES = {
    "Arguments": arguments.RULES,
    "Display lists": display_lists.RULES,
    "Objects": objects.RULES,
    "Vertex arrays": vertex_arrays.RULES,
    "Buffers": buffers.RULES,
    "The local context": shadow.RULES,
    "Tiles": tile.RULES,
    "Tile culling": tile_culling.RULES,
    "Off-axis projection": offaxis.RULES,
    "Snapshots": snapshot.RULES,
    "The tracker": tracker.RULES,
    "Draws": draws.RULES,
    "Mapped buffers": mappings.RULES,
    "The analyser": analysis.RULES,
}
