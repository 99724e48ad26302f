"""What a top-level window says of itself, by the hints of ICCCM and EWMH."""

from typing import Any

from glwall.capture.layers.choice import Kind

TITLE_PROPERTIES = ("_NET_WM_NAME", "WM_NAME")

_ANY_TYPE = 0  # Xlib takes long to import
_MOST_WORDS = 64
_TYPES = {
    **dict.fromkeys(("NORMAL", "DESKTOP"), Kind.MAIN),
    **dict.fromkeys(("DIALOG", "UTILITY", "TOOLBAR", "DOCK"), Kind.DIALOGUE),
    **dict.fromkeys(("MENU", "DROPDOWN_MENU", "POPUP_MENU", "COMBO"), Kind.POP_UP),
    **dict.fromkeys(("TOOLTIP", "NOTIFICATION", "DND"), Kind.TOOLTIP),
    "SPLASH": Kind.SPLASH,
}


def read_property(display: Any, window: Any, name: str, bits: int) -> Any:
    found = window.get_property(display.get_atom(name), _ANY_TYPE, 0, _MOST_WORDS)
    return found.value if found and found.format == bits else ()


def title_of(display: Any, window: Any) -> str:
    titles = (read_property(display, window, name, 8) for name in TITLE_PROPERTIES)
    return bytes(next(filter(None, titles), b"")).decode(errors="replace")


def transient_for(display: Any, window: Any) -> int:
    """The window that it serves, or 0."""
    return int(next(iter(read_property(display, window, "WM_TRANSIENT_FOR", 32)), 0))


def kind_of(display: Any, window: Any, override_redirect: bool, is_transient: bool) -> Kind:
    """A window lists its types in order of preference."""
    known = {display.get_atom(f"_NET_WM_WINDOW_TYPE_{name}"): kind for name, kind in _TYPES.items()}
    types = read_property(display, window, "_NET_WM_WINDOW_TYPE", 32)
    kind = next((known[atom] for atom in types if atom in known), Kind.MAIN)
    if kind in (Kind.MAIN, Kind.DIALOGUE) and override_redirect and not _spans_screen(window):
        return Kind.POP_UP
    return Kind.DIALOGUE if kind is Kind.MAIN and is_transient else kind


def _spans_screen(window: Any) -> bool:
    """Games fill a monitor with an unmanaged window, maybe one of several side by side. A long menu is narrow."""
    size = window.get_geometry()
    screen = size.root.get_geometry()
    return bool(size.width >= screen.width or size.width >= size.height >= screen.height)
