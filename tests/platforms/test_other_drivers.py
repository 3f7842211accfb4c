"""SwiftShader, the compilers of AMD's and Intel's drivers, and SPIRV-Cross. scripts/check_drivers.sh runs this."""

import functools
import json
import os
import re
import subprocess
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from product import CHECKOUT, ENTRIES, PRODUCT, environment, execute
from user_shaders import COPY, write_experiment

AMD = ("navi21", "navi31", "vega10")
INTEL = ("tgl", "dg2")
GPUS = AMD + INTEL
SWIFTSHADER = {"device": ("--device", "swiftshader"), "VK_DRIVER_FILES": "/usr/lib/chromium/vk_swiftshader_icd.json"}
EVERY_CASE = ("--experiment", "all", "--full")
EXAMPLES = sorted((CHECKOUT / "examples").rglob("manifest.json"))

# All that is left out: the experiment or example, the reason, and where.
LEFT_OUT = [
    ("10_", "lacks 64-bit floats", (*INTEL, "swiftshader")),
    ("10_", "lacks (16-bit floats|(8|64)-bit integers)", ("swiftshader",)),
    ("21_", "lacks atomic float addition", ("navi21", "vega10", "tgl", "swiftshader")),
    ("39_", "cannot pin subgroups of (4|8|16|128)$", AMD),
    ("39_", "cannot pin subgroups of 32$", ("vega10",)),
    ("39_", "cannot pin subgroups of (4|64|128)$", INTEL),
    ("40_", "no transfer queue", (*GPUS, "swiftshader")),
    ("40_", "no second compute queue", (*INTEL, "swiftshader")),
    ("41_", "no compute queue", (*INTEL, "swiftshader")),
    ("48_", "no transfer queue", GPUS),
    ("54_", "lacks 16-bit storage", ("swiftshader",)),
    ("55_", "lacks cooperative matrices$", ("navi21", "vega10", "swiftshader")),
    ("55_", "in a further shape", ("navi31", "dg2")),
    ("cooperative_matrix", "lacks cooperative matrices$", ("navi21", "vega10")),
    ("cooperative_matrix", "lacks cooperative matrices of 8x8x8 ", ("navi31", *INTEL)),
    ("cooperative_matrix", "lacks cooperative matrices of 16x16x16 ", INTEL),
    ("cooperative_matrix", "lacks 16-bit (floats|storage)", ("swiftshader",)),
    ("engine_style", "lacks buffer device addresses", ("swiftshader",)),
]
# And the largest points, where the default sizes shrink to the 2 and 4 GiB of Intel's shims.
TOO_LARGE = "needs? a --size"
# The engine's kernels that no experiment dispatches.
ENGINE_KERNELS = {
    "engine/canary.comp": (),
    "engine/digest.comp": (),
    "engine/lanes.comp": ("--tune", "LIVE_VALUES=1,96"),
    "engine/multiply_add.comp": (),
    "engine/rates.comp": ("--tune", "KIND=0,1,2,3,4,5,6"),
    "engine/instrument.comp": ("--tune", "QUICK=0,1", "--tune", "TRACE=0,1"),
}
# Metal has no such atomics either. Those kernels' versions for devices without them are translated.
MSL_LACKS = "does not support 64-bit atomics"
# Debian's SPIRV-Cross is older than these.
TOO_NEW_FOR_SPIRV_CROSS = (b"SPV_KHR_integer_dot_product", b"SPV_KHR_cooperative_matrix")
# These have no version without them.
NOT_IN_MSL = {"tensor/direct.comp", "tensor/shared_tiles.comp", "tensor/tuned.comp"}

every_gpu = pytest.mark.parametrize("gpu", GPUS)


def compile_for(gpu, *arguments):
    if gpu == "swiftshader":
        return execute("--compile-only", *arguments, **SWIFTSHADER)
    command = [CHECKOUT / "scripts" / "compile_for.sh", gpu, *map(str, arguments)]
    env = environment(GML_EXECUTABLE=str(PRODUCT))
    return subprocess.run(command, capture_output=True, text=True, env=env, check=False)


def pipelines_for(gpu, *arguments):
    done = compile_for(gpu, *arguments, "--output", "-")
    assert done.returncode in (0, 1) and done.stdout, done.stderr
    return json.loads(done.stdout)


@pytest.fixture(scope="module")
def compiled(tmp_path_factory):
    """For a GPU, all our shaders' pipelines and cases, and the folder of their SPIR-V."""

    @functools.cache
    def everything(gpu):
        folder = tmp_path_factory.mktemp(gpu)
        selections = [EVERY_CASE, *(("--manifest", each, "--quick") for each in EXAMPLES)]
        selections += [(CHECKOUT / "shaders" / name, *options) for name, options in ENGINE_KERNELS.items()]
        parts = [pipelines_for(gpu, *selection, "--save-spirv", folder) for selection in selections]
        pipelines = {key: value for part in parts for key, value in part["pipelines"].items()}
        return {"pipelines": pipelines, "cases": [case for part in parts for case in part["cases"]], "folder": folder}

    return everything


def failures(cases):
    return sorted({(c["experiment"], c["variant"], c["reason"]) for c in cases if c["status"] == "failed"})


def tuned_kernels(report):
    """The kernels of the variants that are called tuned, also where other cases choose among their candidates. Each
    comes with the spills of every candidate that builds."""
    tuned = {kernel["shader"] for case in report["cases"] if "tuned" in case["variant"] for kernel in case["kernels"]}
    for case in (case for case in report["cases"] if case["status"] == "ok"):
        kernels = defaultdict(lambda: defaultdict(list))
        for kernel in case["kernels"]:
            if "tuned" in case["variant"] or ("choice" in kernel and kernel["shader"] in tuned):
                candidates = kernels[kernel["shader"], kernel.get("choice")]
                candidates[kernel.get("candidate")].append(report["pipelines"][kernel["pipeline"]])
        for (shader, _), candidates in kernels.items():
            built = [each for each in candidates.values() if all(p["status"] == "ok" for p in each)]
            if built:
                yield case, shader, [max(pipeline["spills"] for pipeline in each) for each in built]


def always_spilling(report):
    found = {(c["experiment"], c["variant"], shader) for c, shader, spills in tuned_kernels(report) if 0 not in spills}
    return sorted(found)


def assert_none(found, what):
    assert not found, "\n".join([f"{what}:", *sorted(map(str, found))])


def assert_left_out_as_listed(target, cases):
    skipped = {(case["experiment"], case["reason"]) for case in cases if case["status"] == "skipped"}
    skipped = {each for each in skipped if target not in INTEL or not re.search(TOO_LARGE, each[1])}
    listed = {(name, reason) for name, reason, targets in LEFT_OUT if target in targets}
    matches = {(a, b) for a in skipped for b in listed if a[0].startswith(b[0]) and re.search(b[1], a[1])}
    assert_none(skipped - {a for a, _ in matches}, "left out, but not listed")
    assert_none(listed - {b for _, b in matches}, "listed, but not left out")


def test_swiftshader_runs_the_quick_suite_and_the_examples():
    selections = [("--experiment", "all"), *(("--manifest", each) for each in EXAMPLES)]
    runs = [json.loads(execute(*each, "--quick", "--output", "-", **SWIFTSHADER).stdout) for each in selections]
    cases = [case for run in runs for case in run["cases"]]
    assert all(run["complete"] and run["device"]["name"].startswith("SwiftShader") for run in runs)
    assert {case["experiment"] for case in cases} > set(ENTRIES)
    assert_none(failures(cases), "failed")
    assert_left_out_as_listed("swiftshader", cases)


@every_gpu
def test_every_case_compiles(compiled, gpu):
    cases = compiled(gpu)["cases"]
    assert {case["experiment"] for case in cases} > set(ENTRIES)
    assert_none(failures(cases), "failed")
    assert_left_out_as_listed(gpu, cases)


@every_gpu
def test_every_tuned_kernel_has_a_candidate_free_of_spills(compiled, gpu):
    assert any(len(spills) > 1 for _, _, spills in tuned_kernels(compiled(gpu)))
    assert_none(always_spilling(compiled(gpu)), "every candidate spills")


@every_gpu
def test_the_experiment_on_register_pressure_spills_from_some_point_on(compiled, gpu):
    report = compiled(gpu)
    cases = [case for case in report["cases"] if case["experiment"].startswith("18_")]
    spills = {case["params"]["LIVE"]: report["pipelines"][case["kernels"][0]["pipeline"]]["spills"] for case in cases}
    assert spills[min(spills)] == 0 < spills[max(spills)]


def complaint_of_msl(module):
    command = ["spirv-cross", "--msl", "--msl-version", "30000", module]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    return "" if done.returncode == 0 and "kernel void" in done.stdout else done.stderr or "no kernel"


def test_every_shader_translates_to_msl(compiled):
    """As built for two devices that, like Apple's, have no 64-bit floats; SwiftShader has no 64-bit atomics either."""
    uses = {
        (Path(kernel["shader"]), report["folder"] / f"{kernel['pipeline']}.spv")
        for report in map(compiled, ("tgl", "swiftshader"))
        for case in report["cases"]
        for kernel in case["kernels"]
        if report["pipelines"][kernel["pipeline"]]["status"] == "ok"
    }
    modules = [
        module
        for module in {module for _, module in uses}
        if not any(extension in module.read_bytes() for extension in TOO_NEW_FOR_SPIRV_CROSS)
    ]
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        complaints = dict(zip(modules, pool.map(complaint_of_msl, modules), strict=True))
    outcomes = {(shader, complaints[module]) for shader, module in uses if module in complaints}
    assert_none([(shader, why) for shader, why in outcomes if why and MSL_LACKS not in why], "not translated")
    translated = {shader.as_posix() for shader, why in outcomes if not why}
    translated |= {name for name in ENGINE_KERNELS if Path(name).name in translated}
    ours = {path.relative_to(CHECKOUT / "shaders").as_posix() for path in (CHECKOUT / "shaders").rglob("*.comp")}
    assert ours - translated == NOT_IN_MSL


# ---- These checks can fail ----

HOLDS_400_VALUES = "\n".join(
    [f"float v{k} = x[i + {k}];" for k in range(400)]
    + ["for (int turn = 0; turn < int(x[0]); turn++) {"]
    + [f"v{k} = v{k} * v{(k + 1) % 400} + 1;" for k in range(400)]
    + ["}", f"z[i] = {' + '.join(f'v{k}' for k in range(400))};"]
)


@pytest.mark.parametrize("gpu", ["vega10", "tgl"])
def test_a_compile_error_and_a_tuned_kernel_that_spills_are_found(tmp_path, gpu):
    variants = {"plain": COPY, "broken": "z[i] = y[i];", "tuned": HOLDS_400_VALUES}
    report = pipelines_for(gpu, "--manifest", write_experiment(tmp_path, variants))
    assert [variant for _, variant, _ in failures(report["cases"])] == ["broken"]
    assert always_spilling(report) == [("mine", "tuned", "tuned.comp")]


def test_what_is_no_shader_for_metal_is_found(tmp_path):
    head = "#extension GL_EXT_shader_atomic_int64 : require\n#extension GL_ARB_gpu_shader_int64 : require\n"
    head += "layout(binding = 1) buffer Z { uint64_t z[]; };"
    write_experiment(tmp_path, {"wide": "atomicAdd(z[0], 1UL);"}, head)
    assert compile_for("navi21", tmp_path / "wide.comp", "--save-spirv", tmp_path).returncode == 0
    assert MSL_LACKS in complaint_of_msl(next(tmp_path.glob("*.spv")))


# ---- The script, and a device that executes nothing ----


@pytest.mark.parametrize(
    ("gpu", "name", "absent"),
    [
        *((gpu, gpu.upper(), set()) for gpu in (*AMD, "navi10", "polaris10", "gfx1150", "vangogh", "renoir")),
        *((gpu, gpu.upper(), {"occupancy"}) for gpu in (*INTEL, "mtl", "adl", "skl")),
    ],
)
def test_each_gpu_of_the_script_reports_what_its_driver_does(tmp_path, gpu, name, absent):
    head = "layout(binding = 0) buffer Z { float z[]; };\nshared float tile[1024];"
    write_experiment(tmp_path, {"a": "tile[i % 1024] = z[i]; barrier(); z[i] = tile[uint(z[0])];"}, head)
    report = pipelines_for(gpu, tmp_path / "a.comp")
    (pipeline,) = report["pipelines"].values()
    assert name in report["device"]["name"]
    assert (pipeline["shared_bytes"], pipeline["spills"], pipeline["scratch_bytes"]) == (4096, 0, 0)
    assert pipeline["registers"] > 0
    assert {"registers", "occupancy"} - set(pipeline) == absent == {"registers", "occupancy"} - set(report["meanings"])
    assert len(pipeline["statistics"]) > 10


def test_the_table_has_the_figures_and_no_chatter():
    done = compile_for("navi21", "--experiment", 18, "--variant", "arithmetic", "--axis", "LIVE=4,512")
    assert re.search(r"arithmetic +512 +on_chip/live_values.comp +128 +64 +256 +[1-9]\d+ ", done.stdout), done.stdout
    assert re.fullmatch(r"\n\d pipelines built; cases: \d ok, 0 skipped, 0 failed\n", done.stderr)


def test_an_unknown_gpu_is_refused():
    done = compile_for("rtx4090", "--experiment", 18)
    assert done.returncode == 2
    assert "'rtx4090'" in done.stderr


@pytest.mark.parametrize("options", [(), ("--verify-only",), ("--explain",)])
@pytest.mark.parametrize(("vendor", "shim"), [("amd", "amdgpu"), ("intel", "intel")])
def test_nothing_is_measured_behind_a_shim(vendor, shim, options):
    drivers = Path(os.environ["GML_DRIVERS"])
    variables = {"LD_LIBRARY_PATH": str(drivers / "lib"), "LD_PRELOAD": f"lib{shim}_noop_drm_shim.so"}
    variables |= {"VK_DRIVER_FILES": str(drivers / f"{vendor}.json"), "AMDGPU_GPU_ID": "navi21"}
    done = execute("--experiment", "01", "--quick", *options, device=(), **variables)
    assert (done.returncode, done.stdout) == (3, "")
    assert "executes nothing" in done.stderr
