import numpy as np

from core.data.dataset import Dataset, thinned_sample, used_rows, whole_sample
from core.data.points import Points


def point(x, y):
    return Points(np.array([[float(x)]]), np.array([float(y)]))


def five():
    return Dataset.of(Points(np.arange(5.0)[None], np.array([0, 10, np.nan, 30, 40])))


def test_edits_overlay_the_base_and_can_be_reverted():
    data = five()
    edited = data.added(np.array([[7.0, 8.0]]), np.array([70.0, 80.0])).moved(1, point(1, -1))
    edited = edited.removed(np.array([0, 6])).excluding(np.array([4]))
    rows, points = used_rows(edited), whole_sample(edited)
    assert dict(zip(rows.tolist(), points.y.tolist(), strict=True)) == {3: 30, 5: 70, 1: -1}
    assert edited.changes() == {"added": 1, "moved": 1, "removed": 1, "excluded": 1}
    assert edited.base is data.base
    assert whole_sample(edited.reverted()).y.tolist() == [0, 10, 30, 40]


def test_a_drag_leaves_the_standing_points_alone():
    first = five().moved(1, point(1, 0))
    assert first.moved(1, point(2, 5)).base_rows == first.base_rows


def test_the_range_limits_placed_points_too():
    data = five().added(np.array([[3.5, 9.0]]), np.zeros(2)).limited_to((1.0, 3.5))
    assert whole_sample(data).x[0].tolist() == [1, 3, 3.5]


def test_a_new_point_does_not_inherit_an_exclusion():
    data = five().added(np.ones((1, 1)), np.ones(1)).excluding(np.array([5])).removed(np.array([5]))
    assert data.added(np.ones((1, 1)), np.ones(1)).count == 5


def test_a_placed_point_weighs_no_more_in_a_preview():
    many = Dataset.of(Points(np.zeros((1, 10_000)), np.zeros(10_000)))
    sample = thinned_sample(many.added(np.zeros((1, 1)), np.array([10_001.0])), 100)
    assert len(sample.y) == 101
    assert np.isclose(sample.mean(sample.y), 1.0)


def test_many_edits_agree_with_a_dict_and_share_their_memory():
    random, wanted = np.random.default_rng(0), {}
    data = Dataset.of(Points(np.zeros((1, 0)), np.zeros(0)))
    for step in range(400):
        before, y = data, random.normal(size=random.choice([1, 1, 40]))
        if step % 3 == 0 or not wanted:
            wanted |= dict(enumerate(y.tolist(), data.next_row))
            data = data.added(y[None], y)
        elif step % 3 == 1:
            row = int(random.choice(list(wanted)))
            wanted[row], data = y[0], data.moved(row, Points(y[None, :1], y[:1]))
        else:
            rows = random.choice(list(wanted), 1)
            del wanted[rows[0]]
            data = data.removed(rows)
        assert dict(zip(data.edited_rows.tolist(), data.edited.y.tolist(), strict=True)) == wanted
        old = set(map(id, before.overlay.chunks))
        assert sum(len(each.rows) for each in data.overlay.chunks if id(each) not in old) < 300
    assert len(data.edited) > 1000
