"""Find best fit against true laws, true shapes and real data, and the time that it takes.

Every set has a tuning half, on which the search's settings may be chosen, and a held-out half.
"""
