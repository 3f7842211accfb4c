"""Each way to install, from a copy of the checkout that is deleted before anything is run."""

import json
import re
import shutil
import subprocess
import sys

import pytest

from product import CHECKOUT, ENTRIES, LAVAPIPE, environment, open_and_close_window
from shaders import passes, reason

AOS = "06_aos_vs_soa"
EXECUTABLE = "gpu_memory_layout_experiments"
RUNTIMES = {"libc", "libm", "libdl", "librt", "libpthread", "libgcc_s", "libstdc++"}


def call(*command, cwd=None):
    done = subprocess.run(
        command, cwd=cwd, env=environment(), capture_output=True, text=True, timeout=1800, check=False
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done


@pytest.fixture
def sources(tmp_path):
    """A repository of the working tree as it is now."""
    copy = tmp_path / "sources"
    names = call("git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", cwd=CHECKOUT).stdout.split("\0")
    for name in names:
        if (CHECKOUT / name).is_file():
            (copy / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(CHECKOUT / name, copy / name)
    call("git", "init", cwd=copy)
    call("git", "add", ".", cwd=copy)
    call("git", "-c", "user.name=test", "-c", "user.email=test@example.invalid", "commit", "-m", "Test", cwd=copy)
    return copy


def files_under(folder):
    return {path.relative_to(folder) for path in folder.rglob("*") if path.is_file() and path.suffix != ".pyc"}


def carried_libraries(prefix):
    """Their names, once all others are seen to be the C and C++ runtimes."""
    executable = max(prefix.glob(f"**/bin/{EXECUTABLE}"), key=lambda path: path.stat().st_size)
    found = dict(re.findall(r"(\S+)\.so\S* => (.+?)(?: \(0x|$)", call("ldd", executable).stdout, re.MULTILINE))
    carried = {name for name, path in found.items() if path.startswith(str(prefix))}
    assert "libc" in found.keys() - carried <= RUNTIMES
    assert not carried & RUNTIMES
    return carried


def example(prefix, name):
    manifest = next(prefix.glob(f"**/examples/{name}/manifest.json"))
    return call(prefix / "bin" / EXECUTABLE, "--manifest", manifest, "--quick", *LAVAPIPE).stdout


def use(prefix, collect, artifacts, report):
    """Runs an experiment, draws it and writes the report, in an empty folder."""
    work = prefix.parent / "my wörk"
    work.mkdir()
    installed = files_under(prefix)
    (data,) = prefix.glob("**/share/gpu-memory-layout")
    assert files_under(data / "experiments") == files_under(CHECKOUT / "experiments")
    assert all(name in call(prefix / "bin" / EXECUTABLE, "--list", cwd=work).stdout for name in ENTRIES)

    assert f"Using {prefix}" in call(*collect, "--experiment", AOS, "--quick", *LAVAPIPE, cwd=work).stderr
    (run,) = work.glob(f"experiments/{AOS}/runs/llvmpipe*/*.json")
    assert {case["status"] for case in json.loads(run.read_bytes())["cases"]} == {"ok"}
    call(*artifacts, "--experiment", AOS, cwd=work)
    assert list(work.glob(f"experiments/{AOS}/results/*.png"))
    call(*report, "--output", "report.html", cwd=work)
    page = (work / "report.html").read_text("utf-8")
    assert "NVIDIA H100" in page
    assert "llvmpipe" in page
    assert files_under(prefix) == installed


def test_the_archive_of_a_build_with_the_systems_compilers_and_no_openmp(sources, tmp_path):
    call("cmake", "--preset", "release", "-DGML_OPENMP=OFF", "-DGML_WARNINGS_AS_ERRORS=ON", cwd=sources)
    call("cmake", "--build", "--preset", "release", "--target", "package", cwd=sources)
    (archive,) = sources.glob("build/release/*.tar.gz")
    call("tar", "-xf", archive, "-C", tmp_path)
    shutil.rmtree(sources)
    prefix = (tmp_path / archive.name.removesuffix(".tar.gz")).rename(tmp_path / "möved here")
    assert "libgomp" not in call("ldd", prefix / "bin" / EXECUTABLE).stdout
    assert carried_libraries(prefix) == {"libcjson"}
    call(prefix / "bin" / EXECUTABLE, "--experiment", "03,06,46,48", "--quick", *LAVAPIPE)
    slangc = next((CHECKOUT / ".venv").glob("lib/*/site-packages/slangtorch/bin/slangc"))
    files = {"a.slang": "RWStructuredBuffer<uint> z;\n[numthreads(1, 1, 1)] void main() { z[0] = 5; }"}
    passes(tmp_path, files, [5], binary=prefix / "bin" / EXECUTABLE, env={"GML_SLANGC": str(slangc)})
    files = {"a.comp": "#version 450\n#extension GL_KHR_cooperative_matrix : require\n"}
    assert "scripts/setup.sh gets current ones" in reason(tmp_path, files, binary=prefix / "bin" / EXECUTABLE)
    scripts = prefix / "share" / "gpu-memory-layout" / "scripts"
    names = ("run_experiment_data_collection", "generate_experiment_artifacts", "generate_report")
    use(prefix, *([sys.executable, scripts / f"{name}.py"] for name in names))


def test_the_archive_of_this_checkout_carries_its_compilers(tmp_path):
    call("cmake", "--preset", "release", cwd=CHECKOUT)
    call("cmake", "--build", "--preset", "release", cwd=CHECKOUT)
    call("cpack", "-B", tmp_path, cwd=CHECKOUT / "build" / "release")
    (archive,) = tmp_path.glob("*.tar.gz")
    call("tar", "-xf", archive, "-C", tmp_path)
    prefix = tmp_path / archive.name.removesuffix(".tar.gz")
    assert carried_libraries(prefix) > {"libglslang", "libSPIRV-Tools", "libcjson", "libgomp"}
    assert "vec4" in example(prefix, "saxpy")


@pytest.mark.parametrize("origin", ["wheel", "git"])
def test_pip_gives_the_executable_and_gml(sources, tmp_path, display, origin):
    prefix = tmp_path / "venv"
    call(sys.executable, "-m", "venv", prefix)
    pip, gml = prefix / "bin" / "pip", prefix / "bin" / "gml"
    if origin == "wheel":
        call(pip, "wheel", "--no-deps", "--wheel-dir", tmp_path, sources)
    call(
        pip, "install", "--no-compile", *(tmp_path.glob("*.whl") if origin == "wheel" else [f"git+{sources.as_uri()}"])
    )
    shutil.rmtree(sources)
    assert carried_libraries(prefix) > {"libglslang", "libSPIRV-Tools", "libcjson", "libgomp"}
    assert len(list(prefix.glob("**/gpu-memory-layout/licenses/*/*"))) == 5
    call(pip, "install", "--no-compile", "--no-deps", "slangtorch")
    assert "slang" in example(prefix, "languages")
    use(prefix, [gml, "collect"], [gml, "artifacts"], [gml, "report"])
    (package,) = prefix.glob("lib/*/site-packages/gpu_memory_layout")
    assert (package / "py.typed").is_file()
    call(pip, "install", "--no-compile", "pytest")
    pytest_example = package / "share" / "gpu-memory-layout" / "examples" / "pytest"
    call(prefix / "bin" / "pytest", "-p", "no:cacheprovider", "--rootdir", tmp_path, pytest_example, cwd=tmp_path)
    open_and_close_window([gml, "gui"], display, tmp_path)
    bundled = min(prefix.glob(f"**/experiments/{AOS}/runs/nvidia-h100*/*.json"))
    assert AOS in call(gml, "compare", bundled, bundled, cwd=tmp_path).stdout
