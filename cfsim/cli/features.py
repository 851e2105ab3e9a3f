from cfsim.cli.options import Json
from cfsim.cli.output import emit


def features(as_json: Json = False) -> None:
    """List what a weights file can give weight to.

    \b
    For example: cfsim features
    """
    from cfsim.reports.catalogue import feature_meanings, features_text

    emit(as_json, {"features": feature_meanings()}, features_text())
