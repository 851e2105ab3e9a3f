from cfsim.cli.options import (
    Json,
)
from cfsim.cli.output import emit


def features(as_json: Json = False) -> None:
    """List the features that a weights file can use."""
    from cfsim.features import FEATURES

    meanings = {name: feature.__doc__ for name, feature in FEATURES.items()}
    text = "\n".join(f"{name:<23} {meaning}" for name, meaning in meanings.items())
    emit(as_json, {"features": meanings}, text)
