"""What only a current lavapipe has. scripts/check_current_stack.sh installs one, and runs this on it."""

import shutil

import numpy as np
import pytest

from product import CHECKOUT, PRODUCT, measure
from shader_cases import cases as run_cases
from shader_cases import source
from shaders import HEAD, Z, passes, reason, run_files
from variants import assert_all_exact, cases_of, entry

TENSOR = "55_tensor_core_layouts"
MATRICES = CHECKOUT / "examples" / "extensions" / "cooperative_matrix" / "manifest.json"
TYPES = "GL_EXT_shader_explicit_arithmetic_types"
MATRIX_EXTENSIONS = f"GL_KHR_cooperative_matrix GL_KHR_memory_scope_semantics {TYPES}"


def shader(extensions, body, head="", attribute="", width=8):
    lines = "".join(f"#extension {name} : require\n" for name in extensions.split())
    main = f"void main() {attribute} {{ uint i = gl_LocalInvocationIndex; {body} }}"
    return {"a.comp": f"{HEAD}{lines}layout(local_size_x = {width}) in;\n{Z}{head}\n{main}"}


def test_the_cooperative_matrix_example_agrees_with_its_baseline_and_with_numpy(tmp_path):
    cases = measure("--manifest", MATRICES, "--quick", "--validation")["cases"]
    assert [(case["status"], case["check"]) for case in cases[1:]] == [("ok", "baseline")] * 2

    a, b = np.random.default_rng(1).uniform(-1, 1, (2, 256, 256)).astype(np.float16)
    np.save(tmp_path / "a.npy", a.ravel())
    np.save(tmp_path / "b.npy", b.ravel())
    inputs = [
        {"name": n, "type": "f16", "count": a.size, "init": {"file": f"{n}.npy"}, "binding": i}
        for i, n in enumerate("ab")
    ]
    files = {"a.comp": MATRICES.with_name("cooperative.comp").read_text()}
    want = (a.astype(np.float64) @ b).ravel()
    keys = {"defines": {"TILE": 8, "TILES": 2}, "push": {"n": 256}, "threads": [256, 2], "z": {"binding": 2}}
    passes(tmp_path, files, want, dtype="f32", more_buffers=inputs, **keys)

    (small,) = run_files(
        tmp_path, files, want, dtype="f32", more_buffers=inputs, **keys | {"defines": {"TILE": 4, "TILES": 1}}
    )
    assert small["status"] == "skipped"
    assert "lacks cooperative matrices of 4x4x4 f16 x f16 + f32 = f32; it has 8x8x8 f16" in small["reason"]


def test_a_cooperative_matrix_is_checked_to_its_last_row_and_named_as_not_counted(tmp_path):
    head = "".join(f"#extension {name} : require\n" for name in MATRIX_EXTENSIONS.split())
    head += "layout(binding = 0) buffer X { float x[]; }; layout(binding = 1) buffer Z { float z[]; };"
    body = (
        "coopmat<float, gl_ScopeSubgroup, 8, 8, gl_MatrixUseAccumulator> m;"
        "coopMatLoad(m, x, {}, 16, gl_CooperativeMatrixLayoutRowMajor);"
        "coopMatStore(m, z, 0, 8, gl_CooperativeMatrixLayoutColumnMajor);"
    )
    shaders = (source(body.format(first), head, "local_size_x = 8") for first in (8, 12))
    buffers = [{"name": "x", "type": "f32", "count": 128, "init": "random"}]
    buffers.append({"name": "z", "type": "f32", "count": 64, "output": True})
    inside, past = run_cases(
        tmp_path, *shaders, buffers=buffers, threads=8, options=["--explain"], status=1, binary=PRODUCT
    )
    assert (inside["bounds"]["checked"], inside["explain"]["memory_read_bytes"]) == ("all", None)
    assert {each["what"] for each in inside["explain"]["not_counted"]} == {"a cooperative matrix"}
    assert "reads past the end of x" in past["reason"]


@pytest.mark.parametrize("variant", ["direct", "shared_padded", "tuned"])
@pytest.mark.parametrize(("b_by", "rows", "columns"), [("row", 32, 128), ("column", 128, 32)])
def test_f16_products_at_the_edges_of_their_tiles_and_bands(tmp_path, variant, b_by, rows, columns):
    tiles = {"TILE_ROWS": rows, "TILE_COLUMNS": columns, "order": "grouped", "B_BY": b_by}
    assert_all_exact(cases_of(tmp_path, entry(TENSOR, {"n": [65, 128, 129, 300]}, variant, **tiles)), 4)


def test_the_tuned_f16_product_of_one_element(tmp_path):
    assert_all_exact(cases_of(tmp_path, entry(TENSOR, {"n": [1]}, "tuned", B_BY="row")), 1)


def test_an_f16_product_that_drops_one_step_of_one_patch_fails(tmp_path):
    shutil.copytree(CHECKOUT / "shaders" / "tensor", tmp_path / "tensor")
    path = tmp_path / "tensor" / "direct.comp"
    dropped = "if (group_index() + gl_SubgroupID + k > 0) sums[i][j] = coopMat"
    path.write_text(path.read_text("utf-8").replace("sums[i][j] = coopMat", dropped), "utf-8")
    direct = entry(TENSOR, {"n": [100]}, "direct", order="rows", B_BY="row")
    (case,) = cases_of(tmp_path, direct, status=1, shader_dir=tmp_path)
    assert "row 0 of the product" in case["reason"]


def test_the_bank_conflicts_of_cooperative_loads_are_counted():
    axes = ("--axis", "B_BY=row", "--axis", "order=rows", "--axis", "shape=0", "--axis", "n=64")
    run = measure("--experiment", "55", "--quick", "--variant", "shared_plain,shared_padded", *axes, "--explain")
    loads = {
        case["variant"]: (site["requests"], site["cost"], case["explain"]["findings"])
        for case in run["cases"]
        for site in case["explain"]["sites"]
        if (site["resource"], site["access"]) == ("a_panel", "load")
    }
    # 16 patches take 2 matrices in each of 8 steps. Eight lines of 64 bytes fall into two groups of banks.
    assert loads == {"shared_plain": (256, 4 * 256, []), "shared_padded": (256, 256, [])}


@pytest.mark.parametrize(
    ("files", "want"),
    [
        (shader("GL_KHR_shader_subgroup_rotate", "z[i] = subgroupRotate(i, 3);"), [3, 4, 5, 6, 7, 0, 1, 2]),
        (shader("GL_EXT_expect_assume", "assumeEXT(i < 8); z[i] = expectEXT(i, 0u);"), range(8)),
        (shader("GL_EXT_maximal_reconvergence", "z[i] = i;", attribute="[[maximally_reconverges]]"), range(8)),
        (
            shader("GL_EXT_integer_dot_product", "z[i] = dotPacked4x8EXT(0x01020304u, 0x01000001u * i);"),
            range(0, 40, 5),
        ),
        (
            shader(
                f"GL_EXT_shared_memory_block {TYPES}",
                "bytes[i] = uint8_t(i); barrier(); z[i] = words[1];",
                "shared A { uint8_t bytes[8]; }; shared B { uint words[2]; };",
            ),
            [0x07060504] * 8,
        ),
        (
            shader(
                "GL_EXT_shader_atomic_float2",
                "s = 0; barrier(); atomicMax(s, float(i)); barrier(); z[i] = uint(s);",
                "shared float s;",
            ),
            [7] * 8,
        ),
        (
            shader(
                "GL_EXT_spirv_intrinsics",
                "z[i] = i;",
                'spirv_execution_mode(extensions = ["SPV_KHR_float_controls", "SPV_KHR_float_controls2"], '
                "capabilities = [4467, 6029], 4462, 32);",
            ),
            range(8),
        ),
        (
            shader(
                f"GL_NV_cooperative_matrix2 {MATRIX_EXTENSIONS}",
                "M m = M(1), sums; coopMatReduceNV(sums, m, gl_CooperativeMatrixReduceRowNV, add);"
                "z[i] = uint(sums[0]);",
                "#define M coopmat<float, gl_ScopeSubgroup, 16, 16, gl_MatrixUseAccumulator>\n"
                "float add(const in float a, const in float b) { return a + b; }",
            ),
            [16] * 8,
        ),
    ],
    ids=["rotate", "expect", "reconvergence", "dot", "shared_blocks", "atomic_max", "float_controls2", "nv2"],
)
def test_what_a_shader_declares_is_enabled(tmp_path, files, want):
    passes(tmp_path, files, want, "--validation", target_env="vulkan1.3")


def matrix(component, rows, width=8):
    body = (
        f"coopmat<{component}, gl_ScopeSubgroup, {rows}, 8, gl_MatrixUseA> m; m[0] = {component}(i); z[0] = uint(m[0]);"
    )
    return shader(MATRIX_EXTENSIONS, body, width=width)


@pytest.mark.parametrize(
    ("files", "message"),
    [
        (matrix("float16_t", 5), "lacks cooperative matrices of 5x8 f16 as A"),
        (matrix("int16_t", 8), "lacks cooperative matrices of 8x8 i16 as A"),
        (matrix("float16_t", 8, width=4), "a multiple of the subgroup's 8"),
        (shader("GL_EXT_bfloat16", "z[0] = uint(float(bfloat16_t(float(i))));"), "the device lacks bfloat16"),
    ],
    ids=["shape", "type", "workgroup", "bfloat16"],
)
def test_what_the_device_lacks_is_skipped_by_name(tmp_path, files, message):
    assert message in reason(tmp_path, files, "--validation", status="skipped")
