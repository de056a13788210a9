from datetime import UTC, datetime

import numpy as np
import pytest

from app.document.table import AmbiguousError, ReadError, ReadOptions
from app.io.read import parse_date, read_table


def days(iso):
    return datetime.fromisoformat(iso).replace(tzinfo=UTC).timestamp() / 86400


def column(*cells, **options):
    text = "when;y\n" + "".join(f"{cell};1\n" for cell in cells)
    return read_table(text.encode(), ReadOptions(**options)).columns[0].values.tolist()


@pytest.mark.parametrize(
    ("text", "iso"),
    [
        ("2025-03-04", "2025-03-04"),
        ("1903/3/4 7:05", "1903-03-04T07:05"),
        ("2025-03-04T15:30:01.250Z", "2025-03-04T15:30:01.25"),
        ("2025-03-04 15:30:00-04:30", "2025-03-04T20:00"),
        ("4.3.25", "2025-03-04"),
        ("3/14/99 12:05 AM", "1999-03-14T00:05"),
        ("14/03/2025 12:05 pm", "2025-03-14T12:05"),
        ("04-Mar-2025", "2025-03-04"),
        ("4. März 2025", "2025-03-04"),
        ("4 févr. 2025", "2025-02-04"),
        ("Tuesday, March 4th, 2025", "2025-03-04"),
        ("Tue Mar  4 15:30:00 2025", "2025-03-04T15:30"),
        ("Tue, 04 Mar 2025 15:30:00 GMT", "2025-03-04T15:30"),
        ("2025-03-04 15:30:00 CET", "2025-03-04T15:30"),
        ("20250304T153000", "2025-03-04T15:30"),
        ("2025-03", "2025-03-01"),
        ("Mar 2025", "2025-03-01"),
        ("2025-Q3", "2025-07-01"),
        ("2024-02-29", "2024-02-29"),
    ],
)
def test_spellings(text, iso, either_route):
    assert parse_date(text) == pytest.approx(days(iso), abs=1e-10)
    assert column(text) == [parse_date(text)]


@pytest.mark.parametrize(
    "text", ["", "soon", "12", "2025-02-29", "2025-13-01", "12:30", "13/13/2025"]
)
def test_what_is_not_a_date_is_refused(text):
    with pytest.raises(ReadError, match="is not a date"):
        parse_date(text)


def test_ambiguous_dates_name_the_line_the_value_and_both_readings():
    with pytest.raises(AmbiguousError) as caught:
        column("03/03/2025", "03/04/2025")
    assert caught.value.option == "date_order"
    assert str(caught.value) == (
        "“03/04/2025” on line 3 could be 2025-04-03 (day first) or 2025-03-04 (month first)."
    )
    assert column("03/04/2025", date_order="mdy") == [days("2025-03-04")]
    assert parse_date("03/04/2025", "dmy") == days("2025-04-03")


def test_one_telling_date_settles_its_column_and_the_others():
    table = read_table(b"from,to\n03/04/2025,05/04/2025\n04/04/2025,13/04/2025\n")
    assert table.columns[0].values[0] == days("2025-04-03")
    assert table.read_as.date_order == "dmy"


def test_dates_in_both_orders_are_not_guessed():
    with pytest.raises(AmbiguousError, match="Some dates have the day first"):
        column("13/04/2025", "04/14/2025", "03/04/2025")


def test_a_short_year_may_come_first():
    with pytest.raises(AmbiguousError, match="year first"):
        column("25-03-04", "25-03-05")
    assert column("25-03-04", date_order="ymd") == [days("2025-03-04")]


def test_an_impossible_date_is_missing():
    np.testing.assert_equal(column("2025-02-28", "2025-02-30"), [days("2025-02-28"), np.nan])
