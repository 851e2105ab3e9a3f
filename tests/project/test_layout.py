import ast

from helpers import ROOT

RESULTS = "result", "study", "advice", "review"


def test_no_module_uses_another_modules_private_names():
    for path in (ROOT / "cfsim").rglob("*.py"):
        nodes = list(ast.walk(ast.parse(path.read_text("utf-8"))))
        attributes = [node for node in nodes if isinstance(node, ast.Attribute)]
        own = {node.name for node in nodes if isinstance(node, ast.FunctionDef)}
        own |= {node.id for node in nodes if isinstance(node, ast.Name)}
        own |= {node.attr for node in attributes if ast.unparse(node.value) in ("self", "super()")}
        of_libraries = {
            "_asdict",
            "_replace",
            "_make",
            "_exit",
            "_fields",
            "_cache",
            "_current_frames",
        }
        used = {node.attr for node in attributes} - own - of_libraries
        if path.parent.name == "reports":  # a report may read its result's private attributes
            used -= {node.attr for node in attributes if ast.unparse(node.value).endswith(RESULTS)}
        used |= {node.name for node in nodes if isinstance(node, ast.alias)}
        assert not [name for name in used if name[0] == "_" and name[-2:] != "__"], path
