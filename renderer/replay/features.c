// Which features a new view has. Helpers and ranks attach theirs later, from decompose/.
#include "renderer/replay/replay.h"

View *glwall_view(const Host *host)
{
    View *view = view_create(host);
    if (!view) return NULL;
    shaders_attach(view);
    tile_attach(view);
    upscale_attach(view);
    if (host->frustum) scene_attach(view);
    if (host->frustum) offaxis_attach(view);
    if (host->draws_part) tile_culling_attach(view);
    return view;
}
