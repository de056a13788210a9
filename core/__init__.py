"""The mathematics of BasisFit. It imports numpy and the standard library, and touches no file."""
