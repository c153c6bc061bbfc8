from .mantel import mantel_test
from .regression import mrqap
from .classes import class_test
from .drawing import plot_network
from .predictors import (
    attribute_difference,
    gregariousness_predictor,
    same_attribute,
    temporal_overlap,
)
