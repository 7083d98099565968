import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import product
from xml.etree import ElementTree

import matplotlib as mpl
import numpy as np
import pandas as pd
import pytest
from matplotlib.text import Text

from noughts.fields import checked
from noughts.replication.published import SUBOPTIMAL
from noughts.reporting.figures import runs, study
from noughts.reporting.figures.runs import openings
from noughts.reporting.figures.study import learning_curves
from noughts.reporting.figures.style import save
from noughts.reporting.look import Look
from noughts.reporting.tables import read_table
from noughts.support.errors import InputError

from helpers import ROOT

pytestmark = pytest.mark.filterwarnings("error::UserWarning")  # such as a layout that collapsed
FORMATS = ("png", "pdf", "svg")


def table(name):
    return read_table(ROOT / "results" / "tables" / f"{name}.csv")


def curve():
    return runs.mistakes(table("checkpoints"), "$a_b$", SUBOPTIMAL)


def saved(folder, **look):
    paths = [folder / f"figure.{kind}" for kind in FORMATS]
    save(curve, paths, Look(**look))
    return {kind: path.read_bytes() for kind, path in zip(FORMATS, paths, strict=True)}


def words_in(svg):
    return " ".join(" ".join(ElementTree.fromstring(svg).itertext()).split())


def test_figures_have_their_width_and_real_text_and_the_same_bytes_in_any_thread(tmp_path):
    before = dict(mpl.rcParams.find_all("font|axes|svg"))
    with ThreadPoolExecutor() as pool:
        jobs = [
            pool.submit(saved, tmp_path / str(n), width=width, titles=width == 3.3)
            for n, width in enumerate((3.3, 5.5, 3.3))
        ]
    narrow, untitled, again = (job.result() for job in jobs)
    assert narrow == again
    assert dict(mpl.rcParams.find_all("font|axes|svg")) == before
    assert re.search(rb"/MediaBox \[ 0 0 237.6 ", narrow["pdf"])
    assert b"/FontFile2" in narrow["pdf"]
    assert b"/Type3" not in narrow["pdf"]
    assert "The $a_b$ learner is proved unbeatable" in words_in(narrow["svg"])
    assert "learner" not in words_in(untitled["svg"])
    assert "training games" in words_in(untitled["svg"])


def test_a_style_file_goes_over_ours_and_keeps_the_width(tmp_path):
    lines = ["# mine", "font.family : serif  # as in the paper", 'text.color: "#123456"']
    lines += ["figure.figsize: 1, 1", "savefig.bbox: tight"]
    (tmp_path / "paper.mplstyle").write_text("\r\n".join(lines), encoding="utf-16")
    save(curve, [tmp_path / "f.svg"], Look(width=5.5, style=tmp_path / "paper.mplstyle"))
    svg = (tmp_path / "f.svg").read_text()
    assert all(part in svg for part in ("DejaVu Serif", "#123456", 'width="396pt"'))


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("font.sise: 8", "line 2: matplotlib has no setting 'font.sise'"),
        ("font.size: big", "line 2: .* Correct the value of font.size"),
        ("font.size = 8", "line 2: write a setting and its value"),
        ("text.usetex: True", "font.family"),
    ],
)
def test_a_wrong_style_is_refused_with_its_line(tmp_path, line, words):
    (tmp_path / "s.mplstyle").write_text(f"\n{line}\n")
    with pytest.raises(InputError, match=words):
        checked("figures", Look, {"style": tmp_path / "s.mplstyle"})


def test_the_setting_as_people_type_it():
    look = checked("figures", Look, {"formats": "PDF, .svg, pdf", "width": "5,5", "titles": "no"})
    assert look == Look(formats=["pdf", "svg"], width=5.5, titles=False)
    for wrong in ({"formats": ["jpg"]}, {"formats": []}, {"width": 0}, {"style": "absent"}):
        with pytest.raises(InputError, match=next(iter(wrong))):
            checked("figures", Look, wrong)


def test_the_setting_does_not_import_matplotlib():
    code = "import sys, noughts.reporting.look as m; m.Look(); exit('matplotlib' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


@pytest.mark.parametrize("counts", [(3191, 2900, 2400), (3191, 900, 120), (40, 3, 0)])
def test_a_log_axis_fits_its_data(counts):
    proofs = table("checkpoints").tail(3).assign(suboptimal=counts)
    (axes,) = runs.mistakes(proofs, "mine").axes
    points = axes.transData.transform(proofs[["episodes", "suboptimal"]].to_numpy(float))
    assert (np.ptp(axes.transAxes.inverted().transform(points), axis=0) > 0.7).all()
    assert min(len(axes.get_xticks()), len(axes.get_yticks())) >= 2


def test_the_curves_are_the_tables_medians_with_a_band_for_each_learner():
    points = table("study_curves")
    mistakes, wins = learning_curves(table("study"), points).axes
    for axes, column in ((mistakes, "suboptimal"), (wins, "win_random")):
        lines = {line.get_label(): line for line in axes.lines}
        assert len(axes.collections) == 6
        for name in ("published", "bounds", "q-learning", "td"):
            assert list(lines[name].get_ydata()) == list(points[points["learner"] == name][column])
    assert lines["td"].get_ydata()[0] == pytest.approx(0.4365, abs=1e-4)  # random against random


def test_the_shares_of_a_study_are_explained_without_a_title():
    figure = study.share(table("study"), table("study_curves"))
    assert figure.axes[0].get_ylabel()
    assert "95% Wilson interval" in [text.get_text() for text in figure.legends[0].texts]


def assert_text_fits(draw, look):
    """Nothing runs off the page, and no tick label runs into the next."""
    drawn = []
    save(lambda: drawn.append(draw()) or drawn[0], [], look)
    (figure,) = drawn
    page, all_of_it = figure.bbox_inches.padded(0.02), figure.get_tightbbox()
    assert all(page.contains(*corner) for corner in all_of_it.corners())
    for axes in (axes for axes in figure.axes if axes.axison):
        labels = [text for text in axes.get_xticklabels() if not text.get_rotation()]
        boxes = [Text.get_window_extent(text) for text in labels]
        assert all(box.count_overlaps(boxes) <= 1 for box in boxes), labels


@pytest.mark.slow
@pytest.mark.parametrize("width", [3.3, 5.5, 9])
def test_every_figure_fits_its_width(width):
    checkpoints, learners = table("checkpoints"), table("study").assign(repairs=False)
    for draw in (
        partial(runs.bars, table("random_games")),
        partial(runs.convergence, table("convergence")),
        curve,
        partial(runs.odds, table("opponents"), checkpoints),
        partial(openings, table("openings"), checkpoints, (1, 3, 3, False), "A rating."),
        partial(runs.heat_map, table("tournament"), table("players")),
        partial(study.band, learners, table("study_curves"), SUBOPTIMAL),
        partial(study.share, learners, table("study_curves")),
        partial(learning_curves, learners, table("study_curves")),
        partial(study.ablations, learners),
        partial(study.trade_off, learners),
    ):
        assert_text_fits(draw, Look(width=width, titles=width != 5.5))


@pytest.mark.slow
def test_long_names_and_a_lone_seed_fit_a_column(runs_of, results_of):
    names = [f"a learner whose name uses up all of the sixty letters, no. {n}" for n in range(3)]
    found = results_of([(name, runs_of([np.inf], episodes=5)) for name in names], "X wins")
    players = table("players").head(3).assign(player=names)
    pairings = pd.DataFrame(product(names, names), columns=["x", "o"]).assign(p_x=1.0, p_draw=0.0)
    snapshots = table("checkpoints").assign(agent=names[0], snapshot="q.json", seats="X")
    for draw in (
        partial(study.band, found.summary, found.curves),
        partial(study.share, found.summary, found.curves),
        partial(learning_curves, found.summary, found.curves),
        partial(study.ablations, found.summary),
        partial(study.trade_off, found.summary),
        partial(runs.heat_map, pairings, players),
        partial(runs.snapshots, snapshots),
        partial(runs.snapshots, pd.DataFrame(columns=["agent", "episodes"])),
    ):
        assert_text_fits(draw, Look(width=3.3))


@pytest.mark.parametrize(
    "vary",
    [
        {"step_size": [1e-7, 0.5], "symmetry": [False, True]},
        *(
            pytest.param(vary, marks=pytest.mark.slow)
            for vary in (
                {"epsilon": [0.1]},
                {"epsilon": np.linspace(0, 1, 40).round(3).tolist()},
                {"exploration": ["cheapest-proof", "hopeful"], "only": [1]},
                {"a": list(range(15)), "b": [1000 * n for n in range(12)]},
                {"opponent_mix": [{"random": 1.0}, {"self": 0.5}], "b": [[1, 2], None], "c": "xyz"},
            )
        ),
    ],
)
def test_any_sweep_can_be_drawn(runs_of, results_of, tmp_path, vary):
    cells = [dict(zip(vary, values, strict=True)) for values in product(*vary.values())]
    groups = [(cell, runs_of(np.arange(1, 7) * 30 * 4 ** (n % 4))) for n, cell in enumerate(cells)]
    results_of(groups, folder=tmp_path)
    summary, curves = (read_table(tmp_path / f"tables/{n}.csv") for n in ("sweep", "sweep_curves"))
    assert_text_fits(partial(study.sweep_cells, summary), Look(width=3.3))
    assert_text_fits(partial(study.sweep_curves, summary, curves), Look(width=3.3))
