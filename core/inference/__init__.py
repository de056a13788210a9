"""Metrics, intervals and values read off a fit."""
