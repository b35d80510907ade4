import json

import pandas as pd
import pytest


@pytest.fixture
def matrix(cli, tmp_path):
    def run(text, *options):
        path = tmp_path / "game.csv"
        path.write_text(text, encoding="utf-8")
        return cli("matrix", path, *options)

    return run


@pytest.mark.parametrize(
    ("text", "labels", "rows", "columns"),
    [
        ("4,1\n1,2\n", "none", "12", "12"),
        ("4 1\n1 2", "none", "12", "12"),
        ("My game\n\n4;1,0;\n\n1;2,0;\n", "none", "12", "12"),
        ("L,R\n4,1\n1,2\n", "columns", "12", "LR"),
        ("U,4,1\nD,1,2\n", "rows", "UD", "12"),
        (",L,R\nU,4,1\nD,1,2\n", "both", "UD", "LR"),
        ("me\\you\tL\tR\nU\t4\t1\nD\t1\t2\n", "both", "UD", "LR"),
        (",0,1\n0,4,1\n1,1,2\n", "both", "01", "01"),
        ('"L" "R"\n"U" 4 1\n"D" 1 2\n', "both", "UD", "LR"),
    ],
)
def test_labels_are_found(matrix, text, labels, rows, columns):
    code, output, _ = matrix(text, "--json")
    result = json.loads(output)
    assert (code, result["labels"]) == (0, labels)
    assert (result["row_labels"], result["column_labels"]) == (list(rows), list(columns))
    assert [result["value"], *result["row"], *result["column"]] == pytest.approx([1.75, 0.25, 0.75, 0.25, 0.75])


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("7", 7),
        ("3,1,2", 1),
        ("3\n1\n2\n", 3),
        ("a,3,1,2", 1),
        ("a\n3\n1\n", 3),
        ("a,b\n3,1\n", 1),
        ("a,3\nb,1\n", 3),
        ("0,1\n1,0\n", 0.5),
        ("1,2,3\n4,5,6\n7,8,9\n", 7),
        ("Top,1,2\nBottom,3,4\n", 3),
    ],
)
def test_small_tables(matrix, text, value):
    assert json.loads(matrix(text, "--json")[1])["value"] == pytest.approx(value)


@pytest.mark.parametrize(
    ("text", "labels", "value"),
    [
        ("0,1\n0.4,0.1\n0.1,0.2\n", "columns", 0.175),
        ("0,1,2,3\n4,1,9,9\n1,2,9,9\n", "columns", 1.75),
        ("price,10,20,30\nU,4,1,9\nD,1,2,9\n", "both", 1.75),
        ("me/you,5,7\n5,4,1\n7,1,2\n", "both", 1.75),
        ("n,L,R\n1,4,1\n2,1,2\n3,0,0\n", "both", 1.75),
        (",L,R\nU,4,1\nD,1,2\nTotal,5,3\n", "both", 3),
        (",L,R,Row min\nU,4,1,1\nD,1,2,1\n", "both", 1),
    ],
)
def test_doubtful_tables_need_the_option(matrix, text, labels, value):
    code, _, error = matrix(text)
    assert code == 2
    assert "--labels" in error
    assert json.loads(matrix(text, "--labels", labels, "--json")[1])["value"] == pytest.approx(value)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("1,2\n3\n", "row 2, column 2: the payoff is missing"),
        ("1,2\n3,4,5\n", "row 1, column 3: the payoff is missing"),
        ("1,nan\n3,4\n", "row 1, column 2"),
        ("inf,inf\n3,4\n", "row 1, column 1"),
        ("1,x,3\n3,4,5\n", "row 1, column 2"),
        ("1,x\n3,4\n", "row 1"),
        (",L,R\nU,4,1\nD,1,two\n", "row 3, column 3"),
        ("L,R\n", "no payoffs"),
        ("", "empty"),
    ],
)
def test_bad_tables(matrix, text, message):
    code, output, error = matrix(text)
    assert (code, output) == (2, "")
    assert message in error


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("0.4,0.1\n0.1,0.2\n", "7/40"),
        ("0,4;10%\n0,1;1/5\n", "7/40"),
        ("4/3,1/3\n1/3,2/3\n", "7/12"),
        ("10000000000000000001,10000000000000000002\n", "10000000000000000001"),
    ],
)
def test_exact_numbers_are_those_written(matrix, text, value):
    assert json.loads(matrix(text, "--exact", "--json")[1])["value"] == value


@pytest.mark.parametrize(("suffix", "writer"), [("xlsx", "to_excel"), ("parquet", "to_parquet"), ("csv", "to_csv")])
@pytest.mark.parametrize("index", [["U", "D"], [7, 3], None])
def test_tables_from_pandas(cli, tmp_path, suffix, writer, index):
    path = tmp_path / f"game.{suffix}"
    getattr(pd.DataFrame({"L": [4, 1], "R": [1, 2]}, index=index), writer)(path)
    result = json.loads(cli("matrix", path, "--json")[1])
    assert (result["value"], result["column_labels"]) == (pytest.approx(1.75), ["L", "R"])
    assert index is None or result["row_labels"] == list(map(str, index))


def test_text_and_output(matrix, tmp_path):
    game = ",L,R\nU,4,1\nD,1,2\n"
    code, output, _ = matrix(game, "--output", tmp_path / "out.csv")
    assert code == 0
    assert "2 by 2 game, with labels in the first row and column" in output
    assert "value 1.75" in output
    written = pd.read_csv(tmp_path / "out.csv")
    assert written["strategy"].tolist() == list("UDLR")
    assert written["probability"].tolist() == pytest.approx([0.25, 0.75] * 2)
    assert matrix(game, "--output", tmp_path / "game.csv")[0] == 2
    assert (tmp_path / "game.csv").read_text() == game
