"""Code on disk is used again only while it is whole, and the package is as it was."""

import pytest

from cfsim.simd import disk_cache, functions
from cfsim.simd.memory import Field, Schema

SCHEMA = Schema({"answer": Field((0, 99), shared=True)})
FILES = {"a.py": "one", "deep/down/b.py": "two", "deep/weights.toml": "three"}


def digest_of(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    return disk_cache.digest_of(folder)


@pytest.mark.parametrize("name", [*FILES, "new/__init__.py"])
def test_a_change_to_any_file_changes_the_key(tmp_path, name):
    assert digest_of(tmp_path, FILES) != digest_of(tmp_path, {name: "changed"})


def test_moving_a_file_changes_the_key(tmp_path):
    before = digest_of(tmp_path, FILES)
    (tmp_path / "a.py").rename(tmp_path / "c.py")
    assert disk_cache.digest_of(tmp_path) != before


def test_the_key_ignores_bytecode_hidden_files_and_where_the_package_lies(tmp_path):
    litter = {"deep/__pycache__/b.pyc": "bytecode", ".a.py.swp": "an editor's"}
    assert digest_of(tmp_path / "here", FILES) == digest_of(tmp_path / "there", FILES | litter)


@pytest.fixture
def answer_after_restart(tmp_path, monkeypatch):
    """Run a variant's code as a new process would. If it is compiled, it gives `if_compiled`."""
    monkeypatch.setattr(functions, "cache_folder", lambda: tmp_path)
    monkeypatch.setattr(functions, "announce", lambda: None)

    def run(variant, if_compiled):
        def describe(block):
            block.answer = if_compiled

        monkeypatch.setattr(functions, "_loaded", {})
        code = functions.kept_on_disk(variant, lambda: functions.described(describe, SCHEMA))
        struct = SCHEMA.new_struct()
        code(struct.address)
        return struct["answer"]

    return run


def test_each_variant_is_compiled_once(answer_after_restart):
    assert answer_after_restart("first", if_compiled=1) == 1
    assert answer_after_restart("second", if_compiled=2) == 2
    assert answer_after_restart("first", if_compiled=3) == 1


@pytest.mark.parametrize("bytes_left", [0, 4, 40])
def test_damaged_code_is_compiled_and_kept_again(answer_after_restart, tmp_path, bytes_left):
    answer_after_restart("only", if_compiled=1)
    (path,) = tmp_path.glob("*.code")
    path.write_bytes(path.read_bytes()[:bytes_left])
    assert answer_after_restart("only", if_compiled=2) == 2
    assert answer_after_restart("only", if_compiled=3) == 2


def test_a_users_code_is_kept_and_a_damaged_file_costs_only_time(tmp_path, monkeypatch):
    monkeypatch.setattr(functions, "cache_folder", lambda: tmp_path)
    compiled = []
    compile_text = functions._object_code
    monkeypatch.setattr(functions, "_object_code", lambda t: compiled.append(t) or compile_text(t))
    load = functions.machine_function.__wrapped__
    text = functions.described(lambda: None)
    for _ in range(2):
        load(text)()
    (file,) = tmp_path.iterdir()
    assert len(compiled) == 1
    file.write_bytes(file.read_bytes()[:-9])
    load(text)()
    assert len(compiled) == 2
