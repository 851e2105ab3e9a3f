"""The libraries that only some parts of cfsim need."""

import sys
from importlib.util import find_spec

from cfsim.errors import CfsimError
from cfsim.words import listed

EXTRAS = {
    "dask": {"distributed": "dask[distributed]>=2025.1"},
    "envs": {"gymnasium": "gymnasium>=1.1", "pettingzoo": "pettingzoo>=1.25"},
    "train": {"jax": "jax>=0.6", "optax": "optax>=0.2.5"},
}
"""By extra and module, the requirement in `pyproject.toml`."""


def require_extra(extra: str, purpose: str, only: str | None = None) -> None:
    """Say how to install what is missing, in a way that works however cfsim was installed."""
    modules = [only] if only else list(EXTRAS[extra])
    missing = [module for module in modules if not find_spec(module)]
    if missing:
        requirements = " ".join(f'"{each}"' for each in EXTRAS[extra].values())
        python = f'"{sys.executable}"' if " " in sys.executable else sys.executable
        raise CfsimError(
            f"{purpose} needs {listed(missing)}, from cfsim's [{extra}] extra. "
            f"Run: {python} -m pip install {requirements}"
        )
