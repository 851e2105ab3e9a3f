import re

from helpers import ROOT

LAYERS = "game", "engine", "search", "strategies", "stats", "runs", "experiments", "plots", "cli"


def test_each_package_imports_only_those_before_it():
    for index, layer in enumerate(LAYERS):
        for path in (ROOT / "cfsim" / layer).rglob("*.py"):
            imports = re.findall(r"^( *)from cfsim\.(\w+)", path.read_text("utf-8"), re.MULTILINE)
            later = {name for indent, name in imports if not (indent and name == "plots")}
            assert not later & set(LAYERS[index + 1 :]), path
