import numpy as np
import pytest


@pytest.fixture
def table(tmp_path):
    """Save text as a file, and return its path."""

    def save(text, name="table.csv"):
        (tmp_path / name).write_text(text, encoding="utf-8")
        return tmp_path / name

    return save


@pytest.fixture(scope="session")
def history():
    """Forecasts and outcomes, where the first forecaster is calibrated and the second is a noisy copy."""
    random = np.random.default_rng(0)
    truth = random.normal(0, 1.5, 1500)
    logits = np.column_stack([truth, truth + random.normal(0, 1.5, len(truth))])
    forecasts = (1 / (1 + np.exp(-logits))).round(2)
    return forecasts, (random.random(len(truth)) < forecasts[:, 0]).astype(float)
