"""Monte Carlo strategy analysis for Chicken Foot dominoes.

The names in `__init__.pyi` are the whole public interface; the modules beneath are not part of it.
Each is imported on first use, so `import cfsim` loads neither numba, pandas nor matplotlib.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
