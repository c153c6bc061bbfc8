"""Societies whose truth is known."""

from .fission_fusion import fission_fusion
from .presets import example, whitehead_1995
from .truth import Simulation

__all__ = ["Simulation", "example", "fission_fusion", "whitehead_1995"]
