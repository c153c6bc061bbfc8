from .mantel import mantel_test
from .regression import mrqap
