"""The report: its headlines from made-up runs whose answers are known, and the file from real ones."""

import base64
import io
import json
import shutil
from html.parser import HTMLParser

import pytest
from PIL import Image

from gpu_memory_layout import figures
from gpu_memory_layout.charts import charts_of
from gpu_memory_layout.report.mistakes import mistakes_of
from gpu_memory_layout.report.portrait import traits_of
from gpu_memory_layout.report.sources import sources_of
from gpu_memory_layout.runs import archived_runs, runs_to_show
from product import CHECKOUT, ENTRIES, LAVAPIPE, PRODUCT, script, write_manifest
from test_analyses import ENTRY, case, compared, run_of

AOS = "06_aos_vs_soa"
OLD_FOR_NEW = {"text": "", "advice": "", "only": {"variant": "old"}, "instead": {"variant": "new"}}


def trait(cases, kind, lanes=32, **more):
    run = run_of(cases)
    run.raw["device"]["subgroup_size"] = lanes
    wanted = {"label": "", "kind": kind, "x": "n", "y": "median_ns", **more}
    (found,) = traits_of({**ENTRY, "portrait": [wanted]}, run)
    return found.why_missing or found.value or found.rows


def doublings(*times, **more):
    return [case("old", 2**power, ns, **more) for power, ns in enumerate(times)]


def mistake(cases, **more):
    (found,) = mistakes_of({**ENTRY, "mistakes": [{**OLD_FOR_NEW, **more}]}, run_of(cases))
    return found


@pytest.mark.parametrize(
    ("times", "expected"),
    [
        ((10, 20, 40, 80, 85), "32 bytes"),
        ((10, 20, 40, 80), "at least 32 bytes"),
        ((10, 20, 40, 60), "at least 16 bytes"),
        ((10, 11, 22, 44), "its sweep does not show a cost that doubles with n"),
    ],
)
def test_a_knee_is_exact_only_where_the_sweep_shows_it(times, expected):
    assert trait(doublings(*times), "knee", scale=4, unit="bytes") == expected


def test_banks_are_exact_up_to_the_size_of_a_subgroup():
    cases = doublings(1, 2, 4, 8, 16, 32)
    assert [trait(cases, "banks", lanes) for lanes in (32, 64)] == ["32", "at least 32"]


def test_levels_and_the_ridge():
    assert trait(doublings(20, 21, 22, 60, 150, 150), "levels") == [("1 to 4", "21.0 ns"), ("16 to 32", "150 ns")]
    roofline = [case("old", n, max(10, n), flops=1000 * n) for n in (1, 4, 16, 64)]
    axes = {"x": "flops_per_byte", "y": "gflop_per_s"}
    assert trait(roofline, "ridge", **axes) == "10.0 flops a byte"
    assert trait(roofline[:2], "ridge", **axes) == "its sweep does not reach both sides of the ridge"


def test_a_warning_or_a_cache_makes_no_trait_unless_tolerated():
    cases = [case("old", 1, 5, flags=["noisy"]), case("old", 2, 7, flags=["cache_assisted"]), case("old", 3, 9)]
    assert trait(cases, "best") == "9.00 ns"
    assert trait(cases, "best", tolerates=["cache_assisted"]) == "7.00 ns"
    assert trait(cases, "best", tolerates=["noisy"]) == "5.00 ns"
    assert trait(cases[:1], "best") == "its cases have warnings"
    assert "too small" in trait(doublings(1, 2, 4, flags=["cache_assisted"]), "knee")
    assert trait([case("old", 1, None, status="skipped", reason="no room")], "best") == "skipped: no room"
    gap = [*doublings(10, 20), case("old", 4, 40, flags=["noisy"]), case("old", 8, 40)]
    assert trait(gap, "knee") == "at least 2"


def test_a_mistake_costs_its_worst_pair_without_a_warning():
    found = mistake([*compared(2, 4), case("old", 3, 900), case("new", 3, 1, flags=["clock_unsteady"])])
    assert (found.cost, found.is_measurable) == (4, True)
    assert found.basis.startswith("old against new; n = 2")
    assert mistake([case("old", 1, 9, flags=["noisy"]), case("new", 1, 1)]).why_missing == "its cases have warnings"
    assert mistake([case("old", 1, 10, items=8), case("old", 8, 10)], instead={"n": 1}).cost == 8


def test_a_difference_within_the_intervals_is_no_cost():
    assert not mistake(compared(1.02)).is_measurable
    assert not mistake(compared(0.5)).is_measurable
    assert not mistake([case("old", 1, 110, ci95_ns=[100, 120]), case("new", 1, 100, ci95_ns=[99, 101])]).is_measurable


def test_a_quick_run_makes_no_headline():
    run = run_of(compared(4))
    run.caveats = ["quick"]
    assert mistakes_of({**ENTRY, "mistakes": [OLD_FOR_NEW]}, run)[0].why_missing == "its run is quick"


def test_a_stored_chart_is_reused_only_while_it_is_up_to_date(tmp_path, monkeypatch):
    (chart,) = charts_of(ENTRY, [run_of(compared(2))], [])
    (tmp_path / chart.file).write_bytes(chart.png)
    monkeypatch.setattr(figures, "draw", lambda *_: b"drawn")
    assert charts_of(ENTRY, [run_of(compared(2))], [tmp_path]) == [chart]
    relabelled = {**ENTRY, "charts": [{"name": "times", "kind": "bar", "y": "median_ns", "y_label": "other"}]}
    for entry, run in (
        (ENTRY, run_of(compared(3))),
        (ENTRY, run_of(compared(2), "B")),
        (relabelled, run_of(compared(2))),
    ):
        assert charts_of(entry, [run], [tmp_path])[0].png == b"drawn"
    (tmp_path / chart.file).write_bytes(chart.png[:-100])
    assert charts_of(ENTRY, [run_of(compared(2))], [tmp_path])[0].png == b"drawn"


@pytest.mark.filterwarnings("error::RuntimeWarning")
def test_one_value_is_drawn_on_a_linear_axis():
    def picture(scale):
        chart = {"name": "one", "kind": "line", "x": "n", "y": "median_ns", "y_scale": scale}
        (drawn,) = charts_of({**ENTRY, "charts": [chart]}, [run_of(doublings(2e6, 2e6))], [])
        return Image.open(io.BytesIO(drawn.png)).tobytes()

    assert picture("log") == picture("linear")


def test_a_run_can_name_only_shaders_inside_the_shader_folder(tmp_path):
    folder = tmp_path / "shaders"
    folder.mkdir()
    files = {
        "a.comp": '#include "b.glsl"\n',
        "my/b.glsl": '#include "../a.comp"\n',
        "notes.txt": "",
        "../outside.comp": "",
    }
    for name, text in files.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(text)
    named = [{"shader": name} for name in ("a.comp", "notes.txt", "../outside.comp", str(tmp_path / "outside.comp"))]
    found = sources_of({**ENTRY, "include_dirs": ["my"]}, [run_of([case("old", 1, 1, dispatches=named)])], [folder])
    assert found == {
        "a.comp": files["a.comp"],
        "my/b.glsl": files["my/b.glsl"],
        "notes.txt": None,
        "outside.comp": None,
    }


class Page(HTMLParser):
    """The elements, and the text under each id."""

    def __init__(self, path):
        super().__init__()
        self.elements, self.texts, self.place = [], {"": ""}, ""
        self.feed(path.read_text("utf-8"))

    def handle_starttag(self, tag, attributes):
        self.place = dict(attributes).get("id", self.place)
        self.texts.setdefault(self.place, "")
        self.elements.append((self.place, tag, dict(attributes)))

    def handle_data(self, data):
        self.texts[self.place] += data

    def images(self, experiment):
        sources = [
            each["src"] for place, tag, each in self.elements if (place, tag) == (f"experiment-{experiment}", "img")
        ]
        return [base64.b64decode(source.removeprefix("data:image/png;base64,")) for source in sources]

    def devices(self):
        return [place.removeprefix("device-") for place in self.texts if place.startswith("device-")]


def report(folder, *arguments, status=0):
    done = script("generate_report", "--output", folder / "report.html", *arguments)
    assert done.returncode == status, done.stderr
    assert "Traceback" not in done.stderr
    return Page(folder / "report.html") if status == 0 else done.stderr


def bundled_run(experiment):
    return next(
        run for run in runs_to_show(archived_runs(CHECKOUT / "experiments" / experiment)) if "H100" in run.device
    )


@pytest.fixture(scope="module")
def atlas(tmp_path_factory):
    folder = tmp_path_factory.mktemp("atlas")
    page = report(folder, "--root", folder)
    assert [path.name for path in folder.iterdir()] == ["report.html"]
    assert (folder / "report.html").stat().st_size <= 10_000_000
    return page


def test_the_bundled_runs_alone_give_every_experiment_offline(atlas):
    for name, entry in ENTRIES.items():
        text = atlas.texts[f"experiment-{name}"]
        assert entry["question"] in text
        assert "#version" in text
        assert "is not shown" not in text
        assert len(atlas.images(name)) >= len(entry["charts"])
    assert not {tag for _, tag, _ in atlas.elements} & {"script", "link", "iframe"}
    assert all(each["src"].startswith("data:") for _, _, each in atlas.elements if "src" in each)
    assert {each["href"] for _, _, each in atlas.elements if "href" in each} <= {f"#{place}" for place in atlas.texts}


def test_the_h100_has_its_known_portrait_and_every_mistake(atlas):
    traits = {t.label: t for name, entry in ENTRIES.items() for t in traits_of(entry, bundled_run(name))}
    assert [label for label, each in traits.items() if each.why_missing] == []
    assert (traits["Unit fetched from memory"].value, traits["Shared memory banks"].value) == ("64 bytes", "32")
    levels = [span.partition(":")[0] for span, _ in traits["Cache levels and latencies"].rows]
    assert levels == ["L1", "L2", "L2, slower part", "memory"]
    mistakes = [each for name, entry in ENTRIES.items() for each in mistakes_of(entry, bundled_run(name))]
    assert [each.text for each in mistakes if not each.is_measurable] == []
    text = next(text for place, text in atlas.texts.items() if place.startswith("device-nvidia-h100"))
    assert all(each.value in text for each in traits.values())
    places = [text.index(each.advice) for each in sorted(mistakes, key=lambda each: -each.cost)]
    assert places == sorted(places)


def test_a_users_gpu_comes_first_and_a_cpu_device_gets_no_portrait(tmp_path, atlas):
    raw = bundled_run(AOS).raw
    skipped = {**raw["cases"][-1], "status": "skipped", "reason": "past a limit of mine", "speedup": None}
    mine = {**raw, "device": {**raw["device"], "name": "My <i>GPU"}, "started_utc": "2099-01-01T00:00:00Z"}
    runs = tmp_path / AOS / "runs"
    runs.mkdir(parents=True)
    (runs / "mine.json").write_text(json.dumps({**mine, "cases": [*raw["cases"][:-1], skipped]}))
    (runs / "damaged.json").write_text("{")
    script("run_experiment_data_collection", "--binary", PRODUCT, "--root", tmp_path, *LAVAPIPE, "--experiment", AOS)
    probes = next(
        name for name, entry in ENTRIES.items() if any(c.get("analysis") == "digests" for c in entry["charts"])
    )
    shutil.copytree(CHECKOUT / "experiments" / probes / "runs", tmp_path / probes / "runs")

    page = report(tmp_path, "--root", tmp_path)
    assert page.devices() == ["my-i-gpu", *atlas.devices()]
    assert ENTRIES[AOS]["mistakes"][0]["advice"] in page.texts["device-my-i-gpu"]
    assert "Launch cost, from 01_dispatch_basics: not run" in page.texts["device-my-i-gpu"]
    text = page.texts[f"experiment-{AOS}"]
    assert all(words in text for words in ("Skipped on My <i>GPU: 1", "past a limit of mine", "Table: llvmpipe"))
    assert page.images(AOS)[0] not in atlas.images(AOS)
    assert len(page.images(AOS)) >= 2 * len(ENTRIES[AOS]["charts"])
    assert page.texts[f"experiment-{probes}"] == atlas.texts[f"experiment-{probes}"], "a copied run counted twice"


def test_users_text_stays_text(tmp_path):
    markup = '"><blink>$\\x$ &amp; {{ 1 }}'
    variants = [{"name": markup, "description": markup, "defines": {"operation": "copy"}}]
    words = dict.fromkeys(("title", "question", "counts", "track"), markup)
    manifest = write_manifest(tmp_path, {"id": "mine", "workload": "stream", "variants": variants, **words})
    script("run_experiment_data_collection", "--binary", PRODUCT, "--root", tmp_path, *LAVAPIPE, "--manifest", manifest)
    (tmp_path / "mine" / "README.md").write_text("# Mine\n\n<blink>*why*</blink> ![x](x.png) [y](javascript:y)\n")
    page = report(tmp_path, "--root", tmp_path, "--manifest", manifest)
    assert "blink" not in {tag for _, tag, _ in page.elements}
    assert page.texts["experiment-mine"].count(markup) == 6
    assert "<blink>why</blink>" in page.texts["experiment-mine"]
    inside = [(tag, each) for place, tag, each in page.elements if place == "experiment-mine"]
    assert [each["href"] for _, each in inside if "href" in each] == ["#contents"]
    assert [markup in each["alt"] for tag, each in inside if tag == "img"] == [True]


def test_bad_input_gets_one_line(tmp_path):
    assert "there is no folder" in report(tmp_path, "--root", tmp_path / "missing", status=2)
    assert "is a folder" in report(tmp_path, "--output", tmp_path, status=2)
    manifest = write_manifest(tmp_path, {"id": "mine"})
    assert "manifest.json: experiments[0]: the key 'variants' is missing" in report(
        tmp_path, "--manifest", manifest, status=2
    )
    assert "cannot write" in report(tmp_path, "--output", manifest / "report.html", status=1)
    assert not (tmp_path / "report.html").exists()
