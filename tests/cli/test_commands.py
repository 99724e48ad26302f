"""The commands as a user types them, as far as they go without a show."""

import json
from importlib.metadata import version
from pathlib import Path

import pytest
from PIL import Image

from glwall.cli.main import parse
from glwall.cli.messages import Refusal
from glwall.cli.switches import CHOICES, Switches, ignored_variables, read_switches
from glwall.protocol.codec.packing import Codec, Delta
from glwall.protocol.wire.endpoint import Multicast
from glwall.wall.layout.geometry import Fit, Sharpness

DEMO = Path(__file__).parents[2] / "wall_configs/demo.toml"


def test_version(glwall):
    assert glwall("--version").stdout == f"glwall {version('glwall')}\n"


@pytest.mark.parametrize("separator", [["--"], []])
def test_programs_arguments_are_its_own(separator):
    options = parse(["run", "--frames", "3", *separator, "viewer", "--frames", "9", "--", "-h"])
    assert (options.frames, options.program) == (3, ["viewer", "--frames", "9", "--", "-h"])


def test_a_switch_that_needs_a_wall_file_says_so(glwall):
    assert (
        "GLWALL_FIT=cover has no effect without a wall file" in glwall("run", "--", "true", GLWALL_FIT="cover").stderr
    )


def test_switches_have_the_values_of_their_enums():
    for name, values in {"DELTA": Delta, "COMPRESS": Codec, "MULTICAST": Multicast, "FIT": Fit}.items():
        assert CHOICES[f"GLWALL_{name}"] == tuple(values)
    assert set(CHOICES["GLWALL_SHARP"]) == set(Sharpness)


def test_switches_forgive_case_space_and_emptiness():
    defaults = Switches(
        "full", "auto", "auto", "on", "contain", "auto", "on", "off", 1, None, "2d", "async", "on", "window"
    )
    assert read_switches({}) == defaults
    typed = {"GLWALL_FIT": "Cover\r", "GLWALL_SYNC": " 0", "GLWALL_DELTA": "", "GLWALL_WINDOW": "3D View\r"}
    assert read_switches(typed) == defaults._replace(fit="cover", sync=0, window="3D View")


@pytest.mark.parametrize("value", ["-1", "1.5", "on", "²", "9" * 5000], ids=lambda value: value[:5])
def test_wrong_sync(value):
    with pytest.raises(Refusal, match=r"GLWALL_SYNC .*every N frames"):
        read_switches({"GLWALL_SYNC": value})


def test_variables_without_effect_get_a_warning():
    assert not list(ignored_variables({"GLWALL_SOCKET": "x", "GLWALL_FIT": "cover", "GLWALL_SPLIT": "2d", "A": "b"}))
    misspelt, lower = ignored_variables({"GLWALL_BEZELS": "off", "GLWALL_SPLIT": "db", "glwall_fit": "cover"})
    assert "did you mean GLWALL_BEZEL?" in misspelt
    assert "did you mean GLWALL_FIT?" in lower


def test_check(glwall, tmp_path):
    assert "2 nodes, 4 screens, canvas 976 x 736" in glwall("check", DEMO).stdout
    result = glwall("check", DEMO, "--json", "--picture", "wall.png", GLWALL_BEZEL="off", GLWALL_BEZLE="on")
    wall = json.loads(result.stdout)
    assert wall["canvas"] == [960, 720]
    assert wall["nodes"][1]["screens"][1] == {"x": 480, "y": 360, "width": 480, "height": 360, "monitor": None}
    assert "did you mean GLWALL_BEZEL?" in result.stderr
    with Image.open(tmp_path / "wall.png") as picture:
        left, below, right = (picture.getpixel(point) for point in ((50, 50), (50, 1150), (1550, 50)))
    assert left == below != right


def test_keygen_writes_a_private_key_and_keeps_an_existing_one(glwall, tmp_path):
    path = tmp_path / "config/glwall/key"
    assert str(path) in glwall("keygen").stdout
    first = path.read_text()
    assert path.stat().st_mode & 0o077 == 0
    assert "--force" in glwall("keygen").stderr
    assert path.read_text() == first
    assert glwall("keygen", "--force").returncode == 0
    assert path.read_text() != first
    glwall("keygen", GLWALL_KEY_FILE="other")
    assert (tmp_path / "other").exists()


@pytest.mark.parametrize(
    ("arguments", "variables", "status", "message"),
    [
        (["--frames", "0"], {}, 2, "from 1 up"),
        ([], {"GLWALL_FIT": "fill"}, 2, 'GLWALL_FIT is "fill", but must be one of: contain, cover, stretch, native'),
        ([], {"GLWALL_VERIFY": "on", "GLWALL_PREVIEW": "off"}, 2, "cannot be combined with GLWALL_PREVIEW=off"),
        (["--wall", "absent.toml"], {}, 2, "absent.toml: cannot read the wall file"),
        (["--screenshot", "absent/shot.png"], {}, 1, "there is no folder absent"),
        (["--stats", "."], {}, 1, "it is a folder"),
        (["--stats", "out", "--screenshot", "./out"], {}, 1, "cannot both write"),
        ([], {}, 1, "DISPLAY is not set"),
        (["--wall", DEMO], {}, 1, "glwall keygen"),
    ],
)
def test_run_refuses_before_it_starts_the_program(glwall, tmp_path, arguments, variables, status, message):
    result = glwall("run", *arguments, "--", "touch", "started", **variables)
    assert (result.returncode, result.stdout) == (status, "")
    assert message in result.stderr
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        (["run"], 2, "name the program"),
        (["render", "--wall", DEMO, "--node", "lfet"], 2, 'did you mean "left"?'),
        (["render", "--wall", DEMO, "--node", "left", "--headless"], 1, "glwall keygen"),
        (["check", DEMO, "--picture", "absent/wall.png"], 1, "cannot write absent/wall.png"),
    ],
)
def test_other_refusals(glwall, arguments, status, message):
    result = glwall(*arguments)
    assert result.returncode == status
    assert message in result.stderr
