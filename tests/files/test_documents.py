import json
import math

import msgspec
import pytest

from cfsim.errors import CfsimError
from cfsim.files.documents import as_json_values, as_plain, as_typed
from cfsim.files.formats import Format
from cfsim.stats.intervals import Estimate


class Row(msgspec.Struct):
    name: str
    rating: Estimate
    note: str = ""


def test_an_estimate_is_three_keys_and_its_open_end_is_null():
    row = Row("expert", Estimate(300.0, 250.0, math.inf))
    stored = {"name": "expert", "rating": 300.0, "rating_low": 250.0, "rating_high": None}
    assert as_json_values(as_plain(row)) == stored
    assert as_typed(stored, Row, "the file") == row


def test_a_sealed_file_shows_an_edit_and_a_newer_version(tmp_path):
    path = tmp_path / "row.json"
    Format("row", 2).write_sealed(path, Row("expert", Estimate(1.0, 0.0, 2.0)))
    assert Format("row", 3).read_sealed(path)["name"] == "expert"
    with pytest.raises(CfsimError, match="newer cfsim"):
        Format("row", 1).read_sealed(path)
    path.write_text(json.dumps(json.loads(path.read_text()) | {"rating": 1.5}))
    with pytest.raises(CfsimError, match="is damaged"):
        Format("row", 2).read_sealed(path)
