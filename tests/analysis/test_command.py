"""`glwall analyse`, as a user runs it."""

import json
from html.parser import HTMLParser

import pytest

from glwall.cli.main import main
from tests.analysis.programs import paint, save, target, textured

NASTY = ["</title><script>alert(1)</script>", '"><img src=x>\x1b[2J{{ 7 * 7 }}\udcff']


@pytest.fixture
def recording(tmp_path):
    return save(tmp_path / "r", target(1), [paint(1) + paint(0) + textured(1)] * 5, NASTY)


def test_the_text_ends_with_the_recommendation(recording, capsys):
    assert main(["analyse", str(recording)]) == 0
    text = capsys.readouterr().out
    assert "GLWALL_SPLIT=" in text.rpartition("\nRecommendation\n")[2] and "\x1b" not in text


def test_the_page_stands_alone_and_keeps_names_as_text(recording, tmp_path, capsys):
    assert main(["analyse", str(recording), "--json", "--html", str(tmp_path / "p"), "--bus-bandwidth", "0.125"]) == 0
    report = json.loads(capsys.readouterr().out)
    assert (report["frames"], report["machine"]["bus_bandwidth"]) == (5, 125e6)
    tags, texts, parser = [], [], HTMLParser()
    parser.handle_starttag, parser.handle_data = lambda *tag: tags.append(tag), texts.append
    parser.feed((tmp_path / "p").read_text())
    assert [name for name, _ in tags if name in ("svg", "script", "img")] == ["svg"] * 3
    assert [value for _, pairs in tags for key, value in pairs if key in ("src", "href")] == ["data:,"]
    assert NASTY[0] in "".join(texts) and "{{ 7 * 7 }}" in "".join(texts)


@pytest.mark.parametrize("frames", [0, 1])
def test_a_recording_that_draws_nothing_has_a_report(tmp_path, capsys, frames):
    assert main(["analyse", str(save(tmp_path / "r", b"", [b""] * frames)), "--html", str(tmp_path / "p")]) == 0
    assert "No frame draws anything" in capsys.readouterr().out


def test_a_cut_file_is_analysed_up_to_the_cut(recording, capsys):
    recording.write_bytes(recording.read_bytes()[:-60])
    assert main(["analyse", str(recording), "--json"]) == 0
    output = capsys.readouterr()
    assert json.loads(output.out)["frames"] == 4 and "cut short after 4 frames" in output.err


def test_the_page_never_replaces_the_recording(recording, capsys):
    before = recording.read_bytes()
    assert main(["analyse", str(recording), "--html", str(recording)]) == 1
    assert recording.read_bytes() == before and "would overwrite" in capsys.readouterr().err
