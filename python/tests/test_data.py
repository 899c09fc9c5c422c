import functools
import io
import json
import subprocess
import sys
import threading
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pandas
import pytest
from tensorboard.summary.writer.event_file_writer import EventFileWriter

import rankboard


def exported(command, logdir, *flags):
    printed = subprocess.run([command, "export", logdir, "--format=parquet", *flags], capture_output=True, check=True)
    return pandas.read_parquet(io.BytesIO(printed.stdout)).astype({"rank": "Int64"})


@pytest.mark.parametrize(
    ("name", "options", "flags"),
    [
        ("odd/values", {}, []),
        ("odd/steps", {}, []),
        ("odd/tags", {"wide": True}, ["--wide"]),
        ("written/resumed", {"latest": True}, ["--latest"]),
        ("written/ranks-with-add-scalars", {"rank": range(2)}, ["--rank=0-1"]),
    ],
)
def test_read_gives_what_export_writes(command, fixtures, name, options, flags):
    expected = exported(command, fixtures / name, *flags)
    points = rankboard.read(fixtures / name, **options)
    names = {column: expected[column].dtype for column in points.select_dtypes("category")}
    assert len(points) > 0
    pandas.testing.assert_frame_equal(points.astype(names), expected, check_exact=True)


def test_a_list_holds_exact_names_however_odd(fixtures):
    names = [each.name for each in rankboard.series(fixtures / "odd/tags") if len(each.name) < 100]
    assert [each.name for each in rankboard.series(fixtures / "odd/tags", tags=names[1:])] == names[1:]


def test_filters_choose_and_the_table_is_the_callers_own(demo, tmp_path):
    points = rankboard.read(demo, tags="^Loss/", exclude_tags=["Loss/valid"], exclude_runs="_[01]", cache=False)
    assert points.groupby(["run", "rank", "name"], observed=True).size().to_dict() == {
        ("gpu_2", 2, "Loss/train"): 800,
        ("gpu_3", 3, "Loss/train"): 800,
    }
    points.loc[0, "value"] = 1
    assert not (tmp_path / "cache").exists()


def test_a_logdir_may_look_like_a_flag_and_have_no_scalars(tmp_path, monkeypatch):
    EventFileWriter(str(tmp_path / "--wide é")).close()
    monkeypatch.chdir(tmp_path)
    points = rankboard.read("--wide é")
    assert (list(points), len(points)) == (["run", "rank", "wall_time", "name", "step", "value"], 0)


def test_runs_has_results_and_hyperparameters(fixtures):
    sweep = fixtures / "written/sweep"
    points = rankboard.read(sweep)
    tag = points["name"].iloc[0]
    least = points[points["name"] == tag].groupby("run", observed=True)["value"].min()
    table = rankboard.runs(sweep, tag, statistic="min").set_index("Run")
    assert table[f"{tag} (least)"].dropna().to_dict() == least.to_dict()
    assert {"lr", "Start", "Duration", "Last step"} <= set(table)


def test_a_row_of_several_folders_names_them(demo):
    [(name, folders)] = rankboard.runs(demo)[["Run", "Folders"]].to_numpy()
    assert list(rankboard.read(demo, runs=folders)["run"].unique()) == ["gpu_0", "gpu_1", "gpu_2", "gpu_3"]
    for row in (name, "version_0 → version_1"):
        with pytest.warns(rankboard.RankboardWarning, match="Folders"):
            rankboard.series(demo, runs=[row, "gpu_1"])


def test_check_and_compare_give_the_commands_json(command, demo, fixtures):
    assert [2] in [finding["ranks"] for finding in rankboard.check(demo)["findings"]]
    assert rankboard.check(demo, tags=["memory_mb"])["findings"] == []
    sweep = fixtures / "written/sweep"
    flags = ["--metric=loss", "--at=min", "--json"]
    printed = subprocess.run([command, "compare", sweep, *flags], capture_output=True, check=True)
    assert rankboard.compare(sweep, "loss", at="min") == json.loads(printed.stdout)
    assert rankboard.compare(sweep)["variants"]


def test_damage_is_a_warning_at_the_callers_line(fixtures):
    with pytest.warns(rankboard.RankboardWarning, match="^events.out.*last record is incomplete") as caught:
        assert len(rankboard.read(fixtures / "damaged/cut-in-payload")) == 10
    assert [each.filename for each in caught] == [__file__]


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda demo: rankboard.read(demo / "nope"), rankboard.RankboardError, "nope does not exist"),
        (lambda demo: rankboard.series(demo, rank=9), rankboard.RankboardError, "^No run matches.*0, 1, 2, 3.$"),
        (lambda demo: rankboard.check(demo, tags="("), rankboard.RankboardError, "^The pattern.*Missing closing"),
        (lambda demo: rankboard.runs(demo, ["nope"]), rankboard.RankboardError, "is no scalar tag"),
        (lambda demo: rankboard.compare(demo, "x", at="y"), rankboard.RankboardError, "Allowed choices are last"),
        (lambda demo: rankboard.read(demo, tags=[]), ValueError, "leaves nothing"),
        (lambda demo: rankboard.read(demo, runs=2), TypeError, "runs takes a string or a list"),
        (lambda demo: rankboard.read(""), ValueError, "logdir is empty"),
    ],
)
def test_mistakes_are_named(demo, call, error, message):
    with pytest.raises(error, match=message):
        call(demo)


def test_without_pandas_read_says_what_to_do(demo, monkeypatch):
    monkeypatch.setitem(sys.modules, "pandas", None)
    with pytest.raises(ImportError, match=r"pip install pandas.*rankboard\.series"):
        rankboard.read(demo)


def test_a_result_is_a_float_even_where_it_is_whole_or_not_finite(fixtures):
    assert rankboard.runs(fixtures / "odd/tags", "loss")["loss (last)"].dtype == float
    assert rankboard.runs(fixtures / "odd/values", "all nan")["all nan (last)"].isna().all()


def test_a_saved_notebook_holds_no_password(demo, monkeypatch):
    outputs = []
    monkeypatch.setattr("rankboard._notebook._has_cells", lambda: True)
    monkeypatch.setattr("rankboard._notebook._display", lambda *parts: outputs.extend(parts))
    with ThreadingHTTPServer(("127.0.0.1", 0), functools.partial(SimpleHTTPRequestHandler, directory=demo)) as host:
        threading.Thread(target=host.serve_forever, daemon=True).start()
        rankboard.show(f"http://ann:hunter2@127.0.0.1:{host.server_port}/", runs="gpu_0", static=True)
        host.shutdown()
    assert ["hunter2" in output for output in outputs] == [False, False]
