"""A group of screens that is drawn as one rectangle of the canvas."""

from __future__ import annotations

import ctypes
from collections.abc import Callable, Iterable
from typing import NamedTuple, TypeAlias

from PIL import Image

from glwall.renderer.errors import RendererError
from glwall.renderer.native import c_api, shader_questions
from glwall.renderer.native.bindings import Corners, Pair, library
from glwall.renderer.views.frusta import EyeView
from glwall.renderer.views.softness import Softness
from glwall.renderer.views.verification import Sample
from glwall.wall.layout.framing import NO_MARGINS, Margins, on_canvas
from glwall.wall.layout.geometry import Arrangement, Rect, Sharpness, Size, bounding_box, overlap
from glwall.wall.layout.pose import Pose

_SHARPNESS = {
    Sharpness.AUTO: c_api.SHARP_AUTO,
    Sharpness.OFF: c_api.SHARP_OFF,
    Sharpness.ON: c_api.SHARP_ON,
    Sharpness.TILE: c_api.SHARP_TILE,
}

_Integers: TypeAlias = "ctypes._Pointer[ctypes.c_int32]"


class ReplayError(RendererError):
    """The stream cannot be drawn; the message says why."""


def from_bottom(rect: Rect, within: Rect) -> tuple[int, int, int, int]:
    """GL's corners of `rect`, measured from the lower left of `within`."""
    return rect.x - within.x, within.bottom - rect.bottom, rect.right - within.x, within.bottom - rect.y


def _picture(address: int, size: Size, mode: str = "RGBX") -> Image.Image:
    pixels = ctypes.string_at(address, size[0] * size[1] * len(mode))
    return Image.frombytes("RGB", size, pixels, "raw", mode, 0, -1)


def _draws_part(eye_view: EyeView) -> bool:
    """Whether much of what the program draws may miss the view's screens, or this renderer's share of them."""
    layout = eye_view.layout
    if eye_view.plane is not None or layout.team:
        return True
    if layout.canvas is None:
        return False
    shown = layout.at or Rect(0, 0, *layout.canvas)
    return overlap(bounding_box(layout.screens[index] for index in eye_view.screens.values()), shown) != shown


class ScreenCrop(NamedTuple):
    """Where one eye's picture of a screen lies. Boxes are x0, y0, x1, y1 from the lower left, and of one size."""

    view: int
    source: tuple[int, int, int, int]  # in the view's picture
    place: tuple[int, int, int, int]  # in the screen, which is black around it


def read_crop(crop: ScreenCrop | None, size: Size) -> Image.Image:
    """The picture of a screen of that size."""
    picture = Image.new("RGB", size)
    if crop:
        left, bottom, right, top = crop.place
        pixels = ctypes.create_string_buffer(3 * (right - left) * (top - bottom))
        library.glwall_read(crop.view, Corners(*crop.source), pixels)
        picture.paste(_picture(ctypes.addressof(pixels), (right - left, top - bottom), "RGB"), (left, size[1] - top))
    return picture


class View:
    def __init__(
        self,
        eye_view: EyeView,
        notice: Callable[[str], None],
        verify: Callable[[Sample], None],
        softness: Softness,
    ) -> None:
        self.eye_view = eye_view
        self._frustum = self.eye_view.off_axis_frustum()
        self._notice = notice
        self._layout = layout = eye_view.layout
        self._verify = verify
        self._replayers: dict[int, int] = {}
        self._shown = Pair()
        self._margins = NO_MARGINS
        self._host = c_api.Host(
            place=c_api.PlaceCallback(self._place),
            notice=c_api.NoticeCallback(lambda text: notice(text.decode(errors="replace"))),
            verify=c_api.VerifyCallback(self._sample),
            soft=c_api.SoftCallback(softness.note_soft),
            check_failed=c_api.CheckFailedCallback(softness.note_failed_check),
            ask=c_api.ShaderCallback(shader_questions.answer),
            sharpness=_SHARPNESS[layout.sharpness],
            canvas_side=max(layout.canvas or (0,)),
            draws_part=_draws_part(eye_view),
            frustum=ctypes.pointer(self._frustum) if self._frustum else None,
        )
        if (handle := library.glwall_view(self._host)) is None:
            raise RendererError("the node is out of memory")
        self._handle = handle
        self.share: object = None  # what the library has been told of helpers, which must last as long as the view
        self.soften(softness.softened)

    @property
    def handle(self) -> int:
        return self._handle

    def replayer(self, source: int) -> int:
        return self._replayers[source]

    def shape(self, window: Size) -> None:
        """Makes room for a picture that is drawn elsewhere."""
        from glwall.renderer.native.readback import shape_picture  # only here, as numpy is slow to load

        shape_picture(self._handle, window, self._surface(self._arrange(window))[2:])

    def follow(self, pose: Pose | None) -> None:
        """Looks from there in the frames to come."""
        if self._frustum:
            self.eye_view.follow(self._frustum, pose)

    def frame(self, margins: Margins) -> None:
        """Fits that much more or less than the window to the wall, from the next chunk on. A room's planes do not."""
        if margins != self._margins and self.eye_view.plane is None:
            self._margins = margins
            for replayer in self._replayers.values():
                library.glwall_place_again(replayer)

    def find_view(self, source: int, window: Size) -> Margins | None:
        """Those that leave only the 3D view, if there is one; None if it has not been seen since a resize."""
        size, area = Pair(), c_api.Box()
        if not library.glwall_find_view(self._replayers[source], size, area):
            return NO_MARGINS
        return Margins(-area.x0, area.y1 - size[1], area.x1 - size[0], -area.y0) if tuple(size) == window else None

    def soften(self, keys: Iterable[int]) -> None:
        """Draws those passes soft in the frames to come."""
        if not all(library.glwall_soften(self._handle, key) for key in keys):
            raise RendererError("the node is out of memory")

    def close(self) -> None:
        self.end_sources()
        library.glwall_free_view(self._handle)

    def end_sources(self) -> None:
        for source in list(self._replayers):
            self.end_source(source)

    def replay(self, source: int, address: int, size: int, show: bool) -> None:
        if source not in self._replayers:
            replayer = library.glwall_replayer(self._handle)
            if not replayer:
                raise ReplayError("the node is out of memory")
            self._replayers[source] = replayer
        if reason := library.glwall_replay(self._replayers[source], address, size, show):
            raise ReplayError(f"the stream cannot be drawn: {reason.decode(errors='replace')}")

    def end_source(self, source: int) -> None:
        if source in self._replayers:
            library.glwall_free_replayer(self._replayers.pop(source))

    def shown_window(self) -> Size | None:
        """The size of the program's window in the last frame shown."""
        return (self._shown[0], self._shown[1]) if library.glwall_shown_size(self._handle, self._shown) else None

    def shows_wrong_guess(self) -> bool:
        is_reprojected = self._frustum is not None and not self._frustum.only_finds_view
        return is_reprojected and library.glwall_shows_wrong_guess(self._handle)

    def crop(self, index: int, window: Size) -> ScreenCrop | None:
        """What screen `index` of the view's own layout shows."""
        arrangement = self._arrange(window)
        screen = arrangement.screens[index]
        lit = overlap(screen, self._layout.arrange(self._margins.frame(window)[2:]).shown)
        lit = lit and overlap(lit, arrangement.picture)
        return lit and ScreenCrop(self._handle, from_bottom(lit, self._surface(arrangement)), from_bottom(lit, screen))

    def _arrange(self, window: Size) -> Arrangement:
        """Its `picture` is where the GL window lands."""
        frame = self._margins.frame(window)
        arrangement = self._layout.arrange(frame[2:])
        return arrangement._replace(picture=on_canvas(Rect(0, 0, *window), frame, arrangement.picture))

    def _surface(self, arrangement: Arrangement) -> Rect:
        """What is drawn: the part of the view that the window covers, or one pixel of the view if there is none."""
        box = bounding_box(arrangement.screens[index] for index in self.eye_view.screens.values())
        picture = arrangement.picture
        box = overlap(box, arrangement.shown) or box._replace(width=1, height=1)
        # Derivatives come from pairs of pixels, which must be the pairs that they are in the whole window.
        left, below = (box.x - picture.x) % 2, (box.bottom - picture.y) % 2
        return Rect(box.x - left, box.y, box.width + left, box.height + below)

    def _place(self, width: int, height: int, placement: ctypes._Pointer[c_api.Placement]) -> None:
        arrangement = self._arrange((width, height))
        surface, picture = self._surface(arrangement), arrangement.picture
        placed = placement.contents
        placed.x, placed.y = from_bottom(picture, surface)[:2]
        placed.width, placed.height = picture.width, picture.height
        placed.surface_width, placed.surface_height = surface.width, surface.height

    def _sample(
        self, window: _Integers, expected_rect: _Integers, expected: int, drawn_rect: _Integers, drawn: int
    ) -> None:
        if self._frustum and not self._frustum.only_finds_view:
            self._notice("GLWALL_VERIFY on angled and stereo screens, whose pictures the head node does not draw")
            return
        size = (window[0], window[1])
        arrangement = self._arrange(size)
        surface = self._surface(arrangement)
        x, y, width, height = expected_rect[:4]
        read = Rect(x, size[1] - y - height, width, height)
        x, y, width, height = drawn_rect[:4]
        own = Rect(surface.x + x, surface.bottom - y - height, width, height)
        self._verify(
            Sample(size, arrangement.picture, read, _picture(expected, read[2:]), own, _picture(drawn, own[2:]))
        )
