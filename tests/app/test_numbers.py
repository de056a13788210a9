import pytest

from app.document.table import Column
from app.io.typed_values import NumberError, parse_number, parse_value
from app.report.numbers import exact, near_one, short, to_error

DATES = Column("day", None, "date")


@pytest.mark.parametrize(
    ("value", "error", "text"),
    [
        (1.23456, 0.0123, "1.235"),
        (-3482258.6, 890420.4, "-3.48e6"),
        (1829.15, 455.5, "1830"),
        (7.32059e-7, 1.578e-10, "7.3206e-7"),
        (-0.0004, 0.5, "-4.00e-4"),
        (-575.52, 12000, "-576"),
        (19.872, 4000, "19.9"),
        (1 / 3, float("nan"), "0.333333"),
        (float("inf"), 1.0, "–"),
    ],
)
def test_values_are_rounded_to_what_their_errors_justify(value, error, text):
    assert to_error(value, error) == text


def test_short_forms():
    values = [1e-4, 0.00123456, 1234.5, 2e7, -0.0, None]
    assert [short(value) for value in values] == ["1e-4", "0.00123", "1234", "2e7", "0", "–"]
    assert near_one(0.9999612) == "0.999961"


def test_numbers_as_people_type_them():
    assert [parse_number(text) for text in ("1e-4", " 0,5", "−2")] == [1e-4, 0.5, -2]
    with pytest.raises(NumberError):
        parse_number("nan")


@pytest.mark.parametrize("text", ["2024-02-29", "2024-02-29 13:05:07", "1969-12-31 23:59:59.250"])
def test_dates_read_back(text):
    assert exact(parse_value(text, DATES), DATES) == text
