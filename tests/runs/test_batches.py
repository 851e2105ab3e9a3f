import numpy as np

import cfsim
from cfsim.runs import batches
from cfsim.runs.batches import Detail, play_batch
from cfsim.runs.choosing import backend_for
from cfsim.runs.match import Match


def test_a_batch_is_the_same_in_one_part_or_in_many_that_share_memory(monkeypatch):
    seated = [cfsim.find_strategy(name) for name in ("greedy", "doubles-first", "random")]
    match = backend_for(Match.seat(seated, cfsim.Rules(), 1))
    whole = play_batch(match, range(900), Detail.ROUNDS)
    monkeypatch.setattr(batches, "_MOST_CELLS", 1)
    in_parts = play_batch(match, range(900), Detail.ROUNDS)
    assert in_parts.tally.to_dict() == whole.tally.to_dict()
    assert np.array_equal(in_parts.scores, whole.scores)
    assert np.array_equal(in_parts.rounds, whole.rounds)
