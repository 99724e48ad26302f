import pytest

from glwall.wall.problems import WallError
from glwall.wall.wall import load_wall


@pytest.fixture
def load(tmp_path):
    def load(content, **options):
        path = tmp_path / "wall.toml"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return load_wall(path, default_port=7470, **options)

    return load


@pytest.fixture
def load_screens(load):
    """One node, with a [[node.screen]] table for each text."""

    def load_screens(*screens, before="", **options):
        tables = "".join(f"[[node.screen]]\n{screen}\n" for screen in screens)
        return load(f'{before}\n[[node]]\nname = "all"\naddress = "10.77.0.2"\n{tables}', **options)

    return load_screens


@pytest.fixture
def refusal(load_screens, tmp_path):
    """The one line with which such a wall is refused."""

    def refusal(*screens, **options):
        with pytest.raises(WallError) as error:
            load_screens(*screens, **options)
        (line,) = str(error.value).splitlines()
        assert line.startswith(f"{tmp_path / 'wall.toml'}: ")
        return line

    return refusal
