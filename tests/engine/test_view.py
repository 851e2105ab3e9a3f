import inspect

from helpers import views

from cfsim.compiler.views import ONLY_IN_PYTHON
from cfsim.engine.view import LaneView

NOT_ON_LANES = {"events", "rules", *ONLY_IN_PYTHON}


def test_the_readable_and_the_lane_view_offer_the_same():
    (view,) = views(1)
    readable = {name for name in dir(view) if not name.startswith("_")} - NOT_ON_LANES
    assert readable == {name for name in dir(LaneView) if not name.startswith("_")}
    for name in readable - {"random"}:  # on lanes, its caller counts the calls
        if inspect.ismethod(method := getattr(view, name)):
            ours = list(inspect.signature(getattr(LaneView, name)).parameters)[1:]
            assert ours == list(inspect.signature(method).parameters)
