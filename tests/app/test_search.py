import numpy as np
import pytest

from app.document.generated import generated
from app.document.model_spec import ModelSpec
from app.pipeline import analyse, problem_of
from core.functions.bases import Gaussian
from core.selection.validation import validate
from tests.support import noisy_sine


@pytest.mark.parametrize("setting", ["count", "width", "lambda"])
@pytest.mark.parametrize(("count", "tolerance"), [(40, 1e-9), (20_000, 1e-3)])
def test_validation_shows_the_figures_that_each_setting_would_get(setting, count, tolerance):
    x, y = noisy_sine(count)
    project = generated("", "", {"x": x, "y": y}, spec=ModelSpec(Gaussian(), 1e-4))
    curves = validate(problem_of(project), setting)
    for index in np.linspace(3, len(curves.values) - 1, 3).astype(int):
        metrics = analyse(project.with_setting(setting, curves.values[index])).metrics
        shown = curves.errors["training"][index], curves.errors["left out"][index]
        assert shown == pytest.approx((metrics.rmse, metrics.loo_rmse), rel=tolerance)
