"""What the games could not show is not stated as a fact."""

import msgspec
import pytest

import cfsim
from cfsim.experiments.tournament import Tournament

A, B, C = "greedy", "doubles-first", "random"


@pytest.mark.parametrize(
    ("decided", "is_ruled_out"),
    [([], False), ([(A, B), (B, C)], False), ([(A, B), (A, C)], True), ([(A, C), (B, C)], True)],
)
def test_a_cycle_is_denied_only_where_it_is_ruled_out(decided, is_ruled_out):
    data = cfsim.tournament([A, B, C], 8, seed=1, rules="quick")._data
    meetings = [
        msgspec.structs.replace(each, beats=(each.name, each.against) in decided)
        for each in data.head_to_head
    ]
    verdict = Tournament(msgspec.structs.replace(data, head_to_head=meetings), []).verdict
    assert ("No three strategies beat each other" in verdict) == is_ruled_out
    assert ("No three strategies were found" in verdict) != is_ruled_out
