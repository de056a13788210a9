"""The sizes past which a file is refused."""

from app.document.table import ReadError

MAX_BYTES = 2 * 1024**3
MAX_ROWS = 20_000_000


def check_bytes(size: int, what: str = "The file") -> None:
    if size > MAX_BYTES:
        raise ReadError(f"{what} is larger than the limit of 2 GB.")


def check_rows(count: int) -> None:
    if count > MAX_ROWS:
        raise ReadError("The file has more rows than the limit of 20 million.")
