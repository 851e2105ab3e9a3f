"""Code on disk is used again only while it is whole, and the package is as it was."""

import errno
from pathlib import Path

import numba
import pytest
from llvmlite import binding

from cfsim.files import unfinished
from cfsim.simd import disk_cache, functions, kernels, target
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
    monkeypatch.setattr(disk_cache, "cache_folder", lambda: tmp_path)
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
    monkeypatch.setattr(disk_cache, "cache_folder", lambda: tmp_path)
    compiled = []
    compile_text = functions._object_code
    monkeypatch.setattr(functions, "_object_code", lambda t: compiled.append(t) or compile_text(t))

    def load(text):
        monkeypatch.setattr(functions, "_users_functions", {})
        return functions.machine_function(text)

    text = functions.described(lambda: None)
    for _ in range(2):
        load(text)()
    (file,) = tmp_path.iterdir()
    assert len(compiled) == 1
    file.write_bytes(file.read_bytes()[:-9])
    load(text)()
    assert len(compiled) == 2


def test_compiling_keeps_no_pass_manager_no_text_and_few_functions(monkeypatch):
    monkeypatch.setattr(disk_cache, "cache_folder", lambda: None)
    monkeypatch.setattr(functions, "_users_functions", {})
    monkeypatch.setattr(functions, "_MOST_USERS_FUNCTIONS", 2)
    freed = []
    name = "LLVMPY_DisposeNewModulePassManger"
    free = getattr(binding.ffi.lib, name)
    monkeypatch.setitem(binding.ffi.lib._fntab, name, lambda each: freed.append(free(each)))
    texts = [f"{functions.described(lambda: None)}; {number}" for number in range(3)]
    loaded = [functions.machine_function(text) for text in texts]
    assert len(freed) == 3
    assert functions.machine_function(texts[2]) is loaded[2]
    assert list(map(len, functions._users_functions)) == [64, 64]


def _answer():
    return ANSWER  # noqa: F821, since `compiled` supplies it


@pytest.fixture(params=[False, True], ids=["for Python", "for C"])
def kernel_after_restart(request, tmp_path, monkeypatch):
    """Run a numba kernel as a new process would. If it is compiled, it gives `if_compiled`."""
    monkeypatch.setattr(disk_cache, "cache_folder", lambda: tmp_path)
    monkeypatch.setattr(kernels, "announce", lambda: None)
    as_c = request.param

    def run(if_compiled, variant="only"):
        monkeypatch.setattr(kernels, "_finished", {})
        kernel = kernels.compiled(_answer, numba.int64(), variant, as_c=as_c, ANSWER=if_compiled)
        return kernel.ctypes() if as_c else kernel()

    return run


def test_a_kernel_that_is_damaged_anywhere_is_compiled_again(kernel_after_restart, tmp_path):
    assert kernel_after_restart(if_compiled=0) == 0
    (path,) = tmp_path.iterdir()
    for quarter in 1, 2, 3, 4:
        stored = bytearray(path.read_bytes())
        stored[len(stored) * quarter // 4 - 1] ^= 1
        path.write_bytes(stored)
        assert kernel_after_restart(if_compiled=quarter) == quarter
        assert kernel_after_restart(if_compiled=99) == quarter


def test_one_kernels_code_is_not_run_as_anothers(kernel_after_restart, tmp_path):
    kernel_after_restart(1, "first")
    (first,) = tmp_path.iterdir()
    kernel_after_restart(2, "second")
    (second,) = set(tmp_path.iterdir()) - {first}
    second.write_bytes(first.read_bytes())
    assert kernel_after_restart(3, "second") == 3


def test_each_kind_of_cpu_has_its_own_file(kernel_after_restart, monkeypatch):
    assert kernel_after_restart(if_compiled=1) == 1
    with monkeypatch.context() as elsewhere:
        elsewhere.setattr(target, "cpu", lambda: target.Cpu("another", ""))
        assert kernel_after_restart(if_compiled=2) == 2
    assert kernel_after_restart(if_compiled=3) == 1


def test_a_file_that_another_process_holds_costs_only_time(kernel_after_restart, monkeypatch):
    def in_use(*_):
        raise PermissionError(errno.EACCES, "Access is denied")

    assert kernel_after_restart(if_compiled=1) == 1
    with monkeypatch.context() as windows:
        windows.setattr(Path, "read_bytes", in_use)
        windows.setattr(Path, "replace", in_use)
        windows.setattr(unfinished, "_SECONDS_BETWEEN_TRIES", ())
        assert kernel_after_restart(if_compiled=2) == 2
    assert kernel_after_restart(if_compiled=3) == 1
