"""Groups of public data, through the command line."""

import json

import pytest

SATURATIONS = {"Michaelis–Menten", "Hill", "Rising dose–response", "Asymmetric dose–response"}
LAWS = {
    ("Puromycin", "conc", "rate", "state"): {"Michaelis–Menten"},
    ("S.alba", "Dose", "DryMatter", "Herbicide"): {"Dose–response"},
    ("Theoph", "Time", "conc", "Subject"): {"Absorption and elimination"},
    ("DNase", "conc", "density", "Run"): SATURATIONS,
    ("Indometh", "time", "conc", "Subject"): {"Double exponential decay", "Exponential decay"},
}


@pytest.fixture
def grouped(reference_data, command):
    def run(name, x, y, group, *more):
        path = reference_data / "lab" / f"{name}.csv"
        outcome = command(path, "--x", x, "--y", y, "--group", group, "--json", *more)
        assert outcome.status == 0, outcome.err
        return json.loads(outcome.out)

    return run


def column(record, key):
    return [each[key] for group in record["groups"] for each in group["coefficients"]]


def test_puromycin_with_km_shared(grouped):
    record = grouped(*next(iter(LAWS)), "--equation", "Vmax*x/(Km + x)", "--share", "Km")
    assert record["shared"] == ["Km"]
    assert column(record, "value") == pytest.approx([208.630, 0.05797, 166.604, 0.05797], rel=5e-5)
    assert column(record, "std_error") == pytest.approx([5.80, 0.00591, 5.81, 0.00591], rel=1e-3)
    vmax, km = record["differences"]
    assert (km["f"], km["p_value"]) == pytest.approx((1.718, 0.2056), rel=3e-4)
    assert vmax["p_value"] < 0.001


@pytest.mark.parametrize("columns", LAWS, ids=lambda columns: columns[0])
def test_the_law_of_all_groups_is_found_and_can_be_given_back(grouped, columns):
    best = grouped(*columns)
    assert best["law"] in LAWS[columns]
    assert sum(each["probability"] for each in best["candidates"]) == pytest.approx(1)
    noise = best["groups"][0]["noise"]
    again = grouped(*columns, "--equation", best["equation"], "--noise", noise)
    assert column(again, "value") == pytest.approx(column(best, "value"), rel=1e-6)
