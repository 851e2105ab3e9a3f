from cfsim.cli.options import Json
from cfsim.cli.output import emit


def features(as_json: Json = False) -> None:
    """List the features of a move that a weights file can use.

    \b
    For example: cfsim features
    """
    from cfsim.reports.catalogue import feature_meanings, features_text

    emit(as_json, {"features": feature_meanings()}, features_text())
