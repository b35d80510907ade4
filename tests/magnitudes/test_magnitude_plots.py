import matplotlib.pyplot as plt
import pytest

from gamesolve import InputError
from gamesolve.magnitudes import Study, aggregate, simulate
from gamesolve.plots.magnitudes import plot_experts, plot_item, plot_items


@pytest.fixture(autouse=True)
def _close_figures():
    yield
    plt.close("all")


def test_a_panel_shows_experts_aggregate_and_truth():
    # Names stay text, even those that look like broken mathematics.
    study = Study([[[1, 2, 3]], [[3, 4, 9]]], experts=["$\\a$", "B"], items=["$\\b$"], truths=[5])
    _, ax = plt.subplots()
    assert plot_item(study, "$\\b$", aggregate(study, method="average"), ax=ax) is ax
    assert [list(line.get_ydata()) for line in ax.lines] == [[2, 4], [3], [5, 5]]
    assert ax.collections[1].get_segments()[0][:, 1].tolist() == [2, 6]
    ax.figure.canvas.draw()
    with pytest.raises(InputError, match="no item"):
        plot_item(study, "other")


def test_figures_of_a_study():
    study = simulate(experts=3, items=4, known=2).study
    result = aggregate(study)
    assert [ax.get_title() for ax in plot_items(study, result)] == ["item 1", "item 2"]
    assert list(plot_experts(result, "noise").lines[-1].get_xdata()) == result.experts["noise"].tolist()


def test_the_command_plots(cli, tmp_path):
    (tmp_path / "s.csv").write_text("expert,item,5%,95%\nA,x,1,2\nB,x,2,4\n")
    command = "magnitudes", tmp_path / "s.csv", "--method", "mixture", "--plot"
    assert cli(*command, tmp_path / "s.png")[0] == 0
    assert (tmp_path / "s.png").read_bytes().startswith(b"\x89PNG")
    assert cli(*command, tmp_path / "s.doc")[0] == 2
