"""Points, their edits and their domain, and the samples that stand for them."""
