import json
import subprocess
import sys

import pytest

import gamesolve as gs


def test_solve_prints_bounds_comparison_scheme_and_mixture(cli):
    code, out, _ = cli("solve", "blackwell", "--grid", 20)
    assert code == 0
    for part in ("0.022500000", "grid_upper", "not proved", "precision", "x1 \\ x2", "expert 2"):
        assert part in out


def test_bare_solve_as_json_saves_what_it_prints(cli, tmp_path):
    code, out, _ = cli("solve", "--json", "--save", tmp_path / "s.json")
    data, saved = json.loads(out), gs.load(tmp_path / "s.json")
    assert (code, data["converged"], data["lower"], data["upper"]) == (0, True, saved.lower, saved.upper)
    assert sum(data["adversary"]["weights"]) == pytest.approx(1)
    assert json.loads(cli("audit", tmp_path / "s.json", "--json")[1])["regret"] == pytest.approx(saved.upper, abs=1e-7)


def test_variants_reach_the_solver(cli):
    options = ("--experts", 3, "--prior", 0.1, 0.4, "--loss", "log", "--grid", 5, "--shape", "between", "--json")
    expected = gs.solve(gs.Game(gs.IID(3, prior=(0.1, 0.4)), "log"), grid=5, shape="between")
    assert json.loads(cli("solve", "iid", *options)[1])["lower"] == expected.lower


def test_audit_takes_a_function_from_the_working_folder(cli, tmp_path, monkeypatch):
    (tmp_path / "my_schemes.py").write_text("def average(x1, x2):\n    return (x1 + x2) / 2\n")
    monkeypatch.chdir(tmp_path)
    code, out, _ = cli("audit", "my_schemes:average", "blackwell", "--json")
    assert (code, json.loads(out)["regret"]) == (0, pytest.approx(0.0625))


def test_a_time_limit_is_no_success(cli):
    code, out, _ = cli("solve", "--grid", 51, "--time-limit", 0)
    assert code == 1
    assert "NOT converged" in out


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (("solve", "ordered"), "unknown family"),
        (("solve", "--grid", 1), "grid"),
        (("solve", "--signals", 3), "does not apply"),
        (("solve", "--save", "no/such/folder.json"), "folder"),
        (("solve", "iid", "--experts", 3, "--grid", 4, "--compare", "precision"), "takes 2"),
        (("audit", "best"), "unknown scheme"),
        (("audit", "absent:f"), "cannot import"),
        (("audit", "absent.json"), "cannot read"),
    ],
)
def test_bad_input_exits_with_2(cli, arguments, cause):
    code, out, err = cli(*arguments)
    assert (code, out) == (2, "")
    assert cause in err


def test_help_loads_nothing_heavy():
    code = "import sys, gamesolve.cli as cli; cli.build_parser(); print(*sys.modules)"
    modules = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert "gamesolve.cli.solve" in modules
    assert "numpy" not in modules
