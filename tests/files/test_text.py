import json

import pytest

import cfsim
from cfsim.files.text import read_text

WESTERN = ["André", "María", "Àlex", "Søren", "Zoë", "Ægir", "D’Arcy", "Martí"]
NAMES = [*WESTERN, "Иван", "Γιώργος", "Łukasz", "美咲", "한결", "דוד", "🐔"]


def read(folder, content):
    (folder / "file").write_bytes(content)
    return read_text(folder / "file")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("name", NAMES)
def test_short_unicode_files_read_exactly(name, encoding, tmp_path):
    for text in name, f"{name} 9-9\n", f"Players: me, {name}\n", f"# {name}\nset = 6\n":
        assert read(tmp_path, text.encode(encoding)) == text


@pytest.mark.parametrize("name", WESTERN)
def test_short_windows_files_read_exactly(name, tmp_path):
    for text in name, f"{name} 9-9\n", f"Players: me, {name}\n", f"# {name}\nset = 6\n":
        assert read(tmp_path, text.encode("cp1252")) == text


@pytest.mark.parametrize(
    "content",
    [
        "set = 6\n".encode("utf-16-le"),
        "set = 6\n".encode("utf-16-be"),
        "set = 6\n".encode("utf-16")[:-1],
        "set = 6\n".encode("utf-32"),
        b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR",
    ],
)
def test_other_bytes_are_refused_with_the_way_out(content, tmp_path):
    with pytest.raises(cfsim.CfsimError, match="not a text file.*Save it as plain UTF-8"):
        read(tmp_path, content)


def test_stored_json_reads_exactly(tmp_path):
    stored = {"names": NAMES, "source": "```\r\n\x1b[0m\0\x1a\ufeff cafÃ© &amp; \ud800"}
    assert json.loads(read(tmp_path, json.dumps(stored, indent=1).encode())) == stored
