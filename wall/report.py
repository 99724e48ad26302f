"""A wall described as text, as data and as a drawing."""

from pathlib import Path

from glwall.wall.wall import Wall

_DRAWING_SIDE = 1600
_MARGIN = 16
_LABEL_SIZES = (28, 20, 14, 10)


def as_data(wall: Wall) -> dict[str, object]:
    return {
        "canvas": wall.canvas,
        "nodes": [
            {
                "name": node.name,
                "host": node.host,
                "port": node.port,
                "screens": [
                    {**screen._asdict(), "monitor": monitor}
                    for screen, monitor in zip(node.screens, node.monitors, strict=True)
                ],
            }
            for node in wall.nodes
        ],
        "helpers": wall.helpers,
        "network": {"interface": wall.interface, "group": wall.group and wall.group._asdict()},
    }


def as_text(wall: Wall) -> str:
    screens = [screen for node in wall.nodes for screen in node.screens]
    lines = [
        f"{wall.path}: {_count(len(wall.nodes), 'node')}, {_count(len(screens), 'screen')}, "
        f"canvas {wall.canvas[0]} x {wall.canvas[1]}, {sum(s.area for s in screens) / 1e6:.1f} megapixels shown"
    ]
    for node in wall.nodes:
        lines.append(f"{node.name} at {node.host}:{node.port}")
        for number, (screen, monitor) in enumerate(zip(node.screens, node.monitors, strict=True), 1):
            on_monitor = "" if monitor is None else f", monitor {monitor}"
            lines.append(f"  screen {number}: {screen.width} x {screen.height} at {screen.x}, {screen.y}{on_monitor}")
    return "\n".join(lines)


def draw(wall: Wall, path: Path) -> None:
    """Saves a PNG of the canvas, with a colour for each node and a label on each screen that has room for one."""
    from PIL import Image, ImageDraw, ImageFont

    scale = _DRAWING_SIDE / max(wall.canvas)
    width, height = (round(side * scale) + 2 * _MARGIN for side in wall.canvas)
    image = Image.new("RGB", (width, height), "white")
    pen = ImageDraw.Draw(image)
    pen.rectangle((_MARGIN, _MARGIN, width - _MARGIN, height - _MARGIN), fill="#222")
    fonts = [ImageFont.load_default(size) for size in _LABEL_SIZES]
    for index, node in enumerate(wall.nodes):
        colour = f"hsl({(210 + index * 137) % 360}, 55%, 75%)"  # the golden angle keeps neighbours apart
        for number, screen in enumerate(node.screens, 1):
            left, top, right, bottom = (_MARGIN + v * scale for v in (screen.x, screen.y, screen.right, screen.bottom))
            pen.rectangle((left, top, right, bottom), fill=colour, outline="black")
            label = f"{node.name}\nscreen {number}\n{screen.width} x {screen.height}"
            for font in fonts:
                _, _, label_width, label_height = pen.multiline_textbbox((0, 0), label, font)
                if label_width < right - left and label_height < bottom - top:
                    middle = ((left + right) / 2, (top + bottom) / 2)
                    pen.multiline_text(middle, label, "black", font, anchor="mm", align="center")
                    break
    image.save(path, "PNG")


def _count(number: int, noun: str) -> str:
    return f"{number} {noun}{'s' * (number != 1)}"
