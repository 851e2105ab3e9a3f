"""Functions that cfsim writes as text. The compiler needs to find that text again."""

import hashlib
import linecache
from typing import Any


def defined_by(text: str, names: dict[str, Any]) -> dict[str, Any]:
    """`names`, with whatever the text defines."""
    file = f"<cfsim {hashlib.sha256(text.encode()).hexdigest()[:16]}>"
    linecache.cache[file] = len(text), None, text.splitlines(keepends=True), file
    exec(compile(text, file, "exec", dont_inherit=True), names)
    return names
