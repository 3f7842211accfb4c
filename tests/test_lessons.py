"""The READMEs as lessons: the bundled ones are whole and current, and the blocks show what they name."""

import json
import re
import shlex
import shutil

import pytest

from gpu_memory_layout.files import InputError
from gpu_memory_layout.lessons.excerpts import excerpts_of
from gpu_memory_layout.lessons.markup import Item, split_blocks
from gpu_memory_layout.lessons.parts import Code, Counts, Missing, Pictures, lesson_parts
from gpu_memory_layout.lessons.readme import filled_readme
from product import CHECKOUT, ENTRIES, LAVAPIPE, PRODUCT, execute, script

STRIDED = "11_coalesced_vs_strided"
HEADINGS = ["Who touches what", "The code", "What happens", "In your code"]
MINE = """# Mine

Before.

<!-- picture
read stride=2: load words
-->
stale
<!-- end -->

<!-- counts requests sectors time
read stride=2: load
write stride=8
-->
<!-- end -->

After.
"""


def folder_of(experiment):
    return CHECKOUT / "experiments" / experiment


def text_of(folder):
    return (folder / "README.md").read_text("utf-8")


every_lesson = pytest.mark.parametrize("experiment", ENTRIES)


@every_lesson
def test_a_lesson_has_its_parts(experiment):
    folder, entry = folder_of(experiment), ENTRIES[experiment]
    text = text_of(folder)
    assert " ".join(text.split()).startswith(f"# {entry['title']} {entry['question']} **Answer.** ")
    assert re.findall(r"^## (.*)", text, re.MULTILINE) == HEADINGS
    assert "**Try it.**" in text
    assert "transaction" not in text.lower()
    charts = re.findall(r"\]\(results/([\w.-]+)\.png\)", text)
    assert charts and set(charts) <= {chart["name"] for chart in entry["charts"]}
    links = re.findall(r"\]\((?!https:|results|plan.md)([^)#\s]+)[^)\s]*\)", re.sub(r"(?s)```.*?```|`.*?`", "", text))
    assert [link for link in links if not (folder / link).exists()] == []


@every_lesson
def test_a_lesson_follows_from_its_shaders_and_its_trace(experiment):
    """generate_experiment_artifacts.py --lessons brings it up to date."""
    folder = folder_of(experiment)
    readme = filled_readme(ENTRIES[experiment], folder)
    assert readme.problems == []
    assert readme.text == text_of(folder)
    assert readme.pictures == {f"lesson/{path.name}": path.read_text("utf-8") for path in folder.glob("lesson/*")}


@every_lesson
def test_a_drawn_line_is_still_in_a_shader(experiment):
    """Else the trace is older than the shader: run_experiment_data_collection.py --lessons renews it."""
    shaders = "".join(path.read_text("utf-8") for path in (CHECKOUT / "shaders").rglob("*.*"))
    parts = lesson_parts(ENTRIES[experiment], [folder_of(experiment)])
    lines = [request.source for part in parts if isinstance(part, Pictures) for request in part.requests]
    assert [line for line in lines if line not in shaders] == []


@every_lesson
def test_a_command_to_try_is_accepted(experiment):
    for arguments in re.findall(r"^    gpu_memory_layout_experiments (.*)", text_of(folder_of(experiment)), re.M):
        done = execute(*shlex.split(arguments), "--list-inputs")
        assert done.returncode == 0, done.stderr


def trace(root):
    return script("run_experiment_data_collection", "--lessons", "--binary", PRODUCT, "--root", root, *LAVAPIPE)


def fill(root):
    return script("generate_experiment_artifacts", "--lessons", "--root", root)


@pytest.fixture(scope="module")
def traced(tmp_path_factory):
    root = tmp_path_factory.mktemp("lessons")
    (root / STRIDED).mkdir()
    (root / STRIDED / "README.md").write_text(MINE)
    assert trace(root).returncode == 0
    return root


@pytest.fixture
def mine(traced, tmp_path):
    return shutil.copytree(traced / STRIDED, tmp_path / STRIDED)


def test_only_the_named_cases_are_traced(mine):
    text = (mine / "trace.json").read_text()
    assert [(case["variant"], case["params"]["stride"]) for case in json.loads(text)["cases"]] == [
        ("read", 2),
        ("write", 8),
    ]
    assert str(CHECKOUT) not in text
    assert not (mine / "runs").exists()


@pytest.mark.parametrize("saved", [MINE.encode(), b"\xef\xbb\xbf" + MINE.replace("\n", "\r\n").encode()])
def test_blocks_are_filled_and_prose_stays(mine, saved):
    (mine / "README.md").write_bytes(saved)
    assert fill(mine.parent).stderr == ""
    text = text_of(mine)
    assert text.startswith("# Mine\n\nBefore.\n") and text.endswith("<!-- end -->\n\nAfter.\n") and "stale" not in text
    assert "and uses 50% of the bytes" in text
    assert re.search(r"\| write, stride = 8 \| all \| \d+ \| 32 \(4\) \|\n", text), "a CPU's times are left out"
    assert 'class="used"' in (mine / "lesson" / "1.svg").read_text()
    fill(mine.parent)
    assert text_of(mine) == text


def test_a_rare_request_is_not_passed_off_as_the_usual_one(mine):
    def summary():
        (part,) = (each for each in lesson_parts(ENTRIES[STRIDED], [mine]) if isinstance(each, Pictures))
        return part.requests[0].summary

    assert "mean" not in summary()
    run = json.loads((mine / "trace.json").read_text())
    for site in run["cases"][0]["explain"]["sites"]:
        site["cost"] = 1.2 * site["requests"]
    (mine / "trace.json").write_text(json.dumps(run))
    assert summary().endswith("The mean of this line's requests is 1.2 sectors.")


def test_a_disturbed_trace_says_so(mine):
    path = mine / "trace.json"
    path.write_text(json.dumps({**json.loads(path.read_text()), "shared_device": True}))
    assert "This run is disturbed." in filled_readme(ENTRIES[STRIDED], mine).text


def test_only_its_own_pictures_are_removed(mine):
    fill(mine.parent)
    (mine / "lesson" / "1.svg").rename(mine / "lesson" / "2.svg")
    (mine / "lesson" / "3.svg").write_text("<svg>mine</svg>")
    fill(mine.parent)
    assert sorted(path.name for path in mine.glob("lesson/*")) == ["1.svg", "3.svg"]


@pytest.mark.parametrize(
    ("right", "wrong", "words"),
    [
        ("read stride=2: load words", "read stride=4: load words", "is not in trace.json"),
        ("read stride=2: load words", "reed stride=2: load words", "did you mean 'read'"),
        ("read stride=2: load words", "read: load words", "give a value of stride"),
        ("load words", "atomic words", "has no access that fits"),
        ("stale\n<!-- end -->", "stale", "a picture block lacks its <!-- end -->"),
        ("Before", "Bef\udcf6re", "save it as UTF-8"),
    ],
)
def test_a_mistake_is_named_and_loses_nothing(mine, right, wrong, words):
    (mine / "README.md").write_bytes(MINE.replace(right, wrong).encode(errors="surrogateescape"))
    assert words in fill(mine.parent).stderr
    assert b"stale" in (mine / "README.md").read_bytes()


def test_a_lesson_as_parts(mine):
    kinds = [type(part).__name__ for part in lesson_parts(ENTRIES[STRIDED], [folder_of(STRIDED)])]
    assert [kind for kind in kinds if kind != "Prose"] == [
        Pictures.__name__,
        Code.__name__,
        "ChartPlace",
        Counts.__name__,
    ]
    (mine / "trace.json").unlink()
    assert sum(isinstance(part, Missing) for part in lesson_parts(ENTRIES[STRIDED], [mine])) == 2


def test_an_excerpt_is_the_shaders_text():
    (excerpt,) = excerpts_of([Item("a", ["strided/write.comp", "for (uint k", "words[address"])])
    lines = excerpt.text.splitlines()
    assert (lines[0][:4], lines[-1]) == ("for ", "}")
    assert "".join(f"    {line}\n" for line in lines) in (CHECKOUT / "shaders/strided/write.comp").read_text()
    for words, cause in (
        (["../CMakeLists.txt", "project"], "no built-in shader"),
        (["strided/write.comp", "uint"], "must have one line"),
        (["strided/write.comp", "void main", "#version"], "has no line"),
    ):
        with pytest.raises(InputError, match=cause):
            excerpts_of([Item("a", words)])


def test_other_comments_are_prose():
    text = "<!-- code of conduct -->\n\n<!-- a note\n-->\n"
    assert split_blocks(text) == [text]
