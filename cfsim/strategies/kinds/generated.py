"""Functions that cfsim writes as text. The compiler needs to find that text again."""

import hashlib
import linecache
from typing import Any


def defined_by(text: str, names: dict[str, Any]) -> dict[str, Any]:
    """Run the text among `names`, and return them with whatever it defined."""
    digest = hashlib.sha256(text.encode()).hexdigest()
    file = f"<cfsim {digest[:16]}>"
    linecache.cache[file] = len(text), None, text.splitlines(keepends=True), file
    exec(compile(text, file, "exec", dont_inherit=True), names)
    return names
