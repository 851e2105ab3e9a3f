"""Sphinx's settings. The source folder is the repository, so Markdown links need no rewriting."""

import sys
from pathlib import Path

from pygments.lexers.special import TextLexer
from sphinx.application import Sphinx

# The second entry documents this checkout, even where another version is installed.
sys.path[:0] = [str(Path(__file__).parent), str(Path(__file__).parents[2])]

import cfsim  # noqa: E402

project = "cfsim"
release = cfsim.__version__

extensions = [
    "myst_nb",
    "sphinx.ext.autodoc",
    "sphinx.ext.autosummary",
    "sphinx.ext.napoleon",
    "sphinx_copybutton",
    "site_contents",
    "site_links",
    "site_reference",
]

root_doc = "README"
include_patterns = ["*.md", "docs/*.md", "docs/reference/**", "notebooks/*.ipynb", "results/*.md"]
exclude_patterns = [".*", "build", "node_modules"]

myst_enable_extensions = ["deflist", "html_image"]
myst_heading_anchors = 4
nb_execution_mode = "off"  # show the stored output; scripts/run_notebooks.py runs them
smartquotes = False  # they would turn the hyphens of --seed into a dash

default_role = "py:obj"  # `name` in a docstring links to that name, if it is public
autodoc_typehints = "none"  # the docstrings give the types in words
autosummary_generate = False
napoleon_google_docstring = False

html_theme = "furo"
html_title = f"cfsim {release}"
html_show_copyright = False
html_copy_source = False
html_show_search_summary = False  # a browser refuses to fetch summaries from local files
html_static_path = ["static"]
html_css_files = ["site.css"]
templates_path = ["templates"]
html_additional_pages = {"index": "to_readme.html"}
copybutton_exclude = ".linenos, .gp, .go"  # copy neither prompts nor output


def setup(app: Sphinx) -> None:
    app.add_lexer("output", TextLexer)
