"""The MinGW build under Wine, whose Vulkan is the host's lavapipe. scripts/check_windows.sh builds it."""

import json
import shutil
import subprocess

import pytest

from product import CHECKOUT, ENTRIES, LAVAPIPE, environment, schema, write_manifest

BUILD = CHECKOUT / "build" / "mingw"
EXECUTABLE = "gpu_memory_layout_experiments.exe"
FOREIGN = "Größe 测试 д"


def windows_path(path):
    return "Z:" + str(path).replace("/", "\\")


@pytest.fixture(scope="module")
def wine(display, tmp_path_factory):
    """Starts the executable from an installation in a folder whose name no single code page holds."""
    prefix = tmp_path_factory.mktemp("installed") / FOREIGN
    subprocess.run(["cmake", "--install", BUILD, "--prefix", prefix], check=True, stdout=subprocess.DEVNULL)
    env = environment(
        DISPLAY=display,
        LC_ALL="C.UTF-8",
        WINEPREFIX=str(tmp_path_factory.mktemp("wine")),
        WINEDEBUG="-all",
        WINEDLLOVERRIDES="mscoree,mshtml,winemenubuilder.exe,winedbg.exe=",  # or Wine waits for a click
    )
    subprocess.run(["wine", "wineboot", "--init"], env=env, check=True, timeout=600)

    def start(*arguments, program=None, **variables):
        command = [program, *arguments] if program else [prefix / "bin" / EXECUTABLE, *LAVAPIPE, *arguments]
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        return subprocess.Popen(["wine", *command], env=env | variables, encoding="utf-8", **pipes)

    yield start
    subprocess.run(["wineserver", "--kill"], env=env, check=False)


def finish(process, status=0):
    output, messages = process.communicate(timeout=1200)
    assert process.returncode == status, messages
    return output, messages


def test_every_experiment_passes_its_quick_cases(wine):
    run = json.loads(finish(wine("--experiment=*", "--quick", "--output", "-"))[0])
    schema("run").validate(run)
    assert run["host"]["os"] == "Windows"
    assert {case["experiment"] for case in run["cases"] if case["status"] == "ok"} == set(ENTRIES)


def test_paths_and_names_are_utf8_and_the_output_is_replaced(wine, tmp_path):
    folder = tmp_path / FOREIGN
    shutil.copytree(CHECKOUT / "shaders", folder / "着色器")
    entry = {**ENTRIES["06_aos_vs_soa"], "id": "布局"}
    manifest, output = folder / "é.json", folder / "结果.json"
    manifest.write_text(json.dumps({"shader_dir": "着色器", "experiments": [entry]}, ensure_ascii=False), "utf-8")
    output.write_text("an earlier run")
    paths = ["--manifest", windows_path(manifest), "--output", windows_path(output)]
    table, _ = finish(wine("--experiment", "布局", "--quick", *paths))
    assert "布局" in table
    assert {(case["experiment"], case["status"]) for case in json.loads(output.read_bytes())["cases"]} == {
        ("布局", "ok")
    }
    assert {path.name for path in folder.iterdir()} == {"着色器", "é.json", "结果.json"}


def test_a_missing_manifest_is_named(wine):
    assert f"{FOREIGN}.json" in finish(wine("--manifest", f"{FOREIGN}.json"), status=2)[1]


def test_ctrl_c_keeps_the_finished_cases(wine, tmp_path):
    output = tmp_path / "run.json"
    sender = tmp_path / "ctrl_c.exe"
    source = CHECKOUT / "tests" / "platforms" / "ctrl_c_windows.c"
    subprocess.run(["x86_64-w64-mingw32-gcc-posix", source, "-o", sender], check=True)
    options = [*LAVAPIPE, "--experiment", "all", "--verbose-progress", "--output", windows_path(output)]
    process = wine(subprocess.list2cmdline([windows_path(BUILD / EXECUTABLE), *options]), program=sender)
    assert any(line.startswith("[3/") for line in process.stderr)
    finish(process, status=130)
    run = json.loads(output.read_bytes())
    assert not run["complete"]
    assert len(run["cases"]) >= 2


def test_a_compiler_gets_its_arguments_as_they_are(wine, tmp_path):
    compiler = tmp_path / "my tools" / "slangc.exe"
    compiler.parent.mkdir()
    source = CHECKOUT / "tests" / "platforms" / "slangc_windows.c"
    subprocess.run(["x86_64-w64-mingw32-gcc-posix", source, "-o", compiler], check=True)
    (tmp_path / "a.slang").touch()
    text = r'a "b\" \\c & %PATH% '
    variant = {"name": "a", "shader": "a.slang", "threads": 1, "defines": {"TEXT": f"{text}."}}
    buffers = [{"name": "z", "type": "u32", "count": 1, "output": True}]
    manifest = write_manifest(
        tmp_path, {"id": "a", "workload": "custom", "buffers": buffers, "variants": [variant]}, shader_dir="."
    )
    process = wine(
        "--manifest", windows_path(manifest), "--quick", "--output", "-", WINEPATH=windows_path(compiler.parent)
    )
    (case,) = json.loads(finish(process, status=1)[0])["cases"]
    assert case["reason"] == f"a.slang does not compile: error: -DTEXT={text}."
