import pytest

from app.io.read import parallel, tokenizer


@pytest.fixture(params=["short", "long"])
def either_route(request, monkeypatch):
    """Run a test twice: as it is, and with even a tiny table treated as a long one."""
    if request.param == "long":
        monkeypatch.setattr(tokenizer, "ARROW_MIN_ROWS", 0)
        monkeypatch.setattr(tokenizer, "BLOCK_BYTES", 150)
        monkeypatch.setattr(parallel, "BLOCK_ROWS", 16)
