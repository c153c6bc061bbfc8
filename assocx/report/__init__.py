"""The report: every main analysis of a study, explained on one page."""

from .document import write_report

__all__ = ["write_report"]
