"""Association analysis for identified animals, after Whitehead (1995, 2008)."""

import lazy_loader

__version__ = "0.2.1"

# The public names are listed in __init__.pyi and imported on first use, so that start-up is quick.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
