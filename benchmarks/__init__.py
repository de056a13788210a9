"""Timings beside the peers. `python3 run.py benchmark` runs them all."""
