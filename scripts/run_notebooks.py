"""Run the notebooks, and fail if a cell does. With --write, store the output for the docs site."""

import argparse
from pathlib import Path

import nbformat
from nbclient import NotebookClient

NOTEBOOKS = Path(__file__).parent.parent / "notebooks"


def is_worth_keeping(output: nbformat.NotebookNode) -> bool:
    """Notices say nothing of the results, and a finished progress bar is an empty output."""
    return bool(output.get("name") != "stderr" and output.get("data") != {})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--write", action="store_true")
    parser.add_argument("notebooks", nargs="*", type=Path, help="by default, all of them")
    options = parser.parse_args()
    for path in options.notebooks or sorted(NOTEBOOKS.glob("*.ipynb")):
        notebook = nbformat.read(path, 4)
        NotebookClient(notebook, timeout=600, record_timing=False).execute(cwd=str(path.parent))
        for cell in notebook.cells:
            if "outputs" in cell:
                cell.outputs = list(filter(is_worth_keeping, cell.outputs))
        if options.write:
            nbformat.write(notebook, path)
        print(f"{path.name} ran")


if __name__ == "__main__":
    main()
