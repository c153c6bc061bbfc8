"""From what a user writes to a model."""

from collections.abc import Mapping
from typing import Any

from ..errors import DataError
from ..inference.arguments import as_choice, as_int, is_number
from .custom import CustomModel
from .models import CLASSES, IDENTIFICATION, ClassModel, IdentificationModel, Model

PAPER_MODELS = (
    "permanent",
    "casual",
    "permanent + casual",
    "casual + casual",
    "permanent + casual + casual",
)
_WITH_RAPID = tuple(f"rapid + {formula}" for formula in PAPER_MODELS[:4])
_MOST_OF_A_CLASS = {"rapid": 1, "permanent": 1, "casual": 4, "cyclical": 1}


def default_formulas(identification: bool, standardized: bool) -> tuple[str, ...]:
    if identification:
        return tuple(IDENTIFICATION)
    return PAPER_MODELS if standardized else PAPER_MODELS + _WITH_RAPID


def parse_model(
    model: Any,
    identification: bool,
    standardized: bool,
    start: Mapping[str, float] | None = None,
    bounds: Mapping[str, Any] | None = None,
) -> Model:
    if callable(model):
        return CustomModel.of(model, start, bounds)
    if start is not None or bounds is not None:
        raise DataError("start and bounds are for a function of your own, not a built-in model.")
    if isinstance(model, str) and model.strip().isdecimal():
        model = int(model)
    if is_number(model):
        numbered = default_formulas(identification, standardized=True)
        if as_int(model, "A model's number") > len(numbered):
            raise DataError(f"The models are numbered 1 to {len(numbered)}, not {model:g}.")
        model = numbered[int(model) - 1]
    if not isinstance(model, str):
        raise DataError(f"A model is a formula, a number or a function, not {model!r}.")
    terms = [term.strip() for term in model.split("+")]
    if identification:
        name = as_choice(" + ".join(terms), "An identification model", IDENTIFICATION)
        return IdentificationModel.named(name)
    classes = sorted((as_choice(term, "Each class", CLASSES) for term in terms), key=CLASSES.index)
    for name, most in _MOST_OF_A_CLASS.items():
        if classes.count(name) > most:
            raise DataError(f"A model can have at most {most} {name}, so {model!r} is not one.")
    if classes == ["rapid"]:
        raise DataError("'rapid' alone allows no repeats. Add a class: 'rapid + permanent'.")
    return ClassModel(tuple(classes), standardized)
