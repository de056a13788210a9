"""Find best fit: search the families and their settings, and rank models by evidence."""

from core.selection.search import Candidate, rank_models

__all__ = ["Candidate", "rank_models"]
