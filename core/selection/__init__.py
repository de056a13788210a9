"""Choose among models: by evidence, and along validation curves."""
