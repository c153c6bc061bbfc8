"""assocx and R: conversion, cross-validation through rpy2, and the R package's Python end."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
