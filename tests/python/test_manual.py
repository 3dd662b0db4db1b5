"""Runs the examples of docs/python.md and of the README."""

import re
from pathlib import Path

import pytest
from cases import write_families

ROOT = Path(__file__).parents[2]
EXAMPLES = {
    section.split("\n")[0]: code[1]
    for section in (ROOT / "docs/python.md").read_text().split("\n## ")
    if (code := re.search(r"```python\n(.*?)```", section, re.DOTALL))
}


def run_examples(*headings):
    names = {}
    for heading in ("SciPy", *headings):
        assert "assert" in EXAMPLES[heading]
        exec(EXAMPLES[heading], names)


def test_the_opening_example(run):
    shown = re.search(r"```text\n(.*?)```", (ROOT / "docs/python.md").read_text(), re.DOTALL)[1]
    assert run("python", "-c", EXAMPLES["An example"]) == shown


def test_on_the_host():
    pytest.importorskip("anndata")
    write_families()
    run_examples(
        *(heading for heading in EXAMPLES if not re.search("An example|CuPy|mpi4py", heading))
    )


@pytest.mark.usefixtures("gpu")
def test_on_the_device():
    pytest.importorskip("cupy")
    run_examples("CuPy and PyTorch")


def test_under_mpirun(run):
    Path("ring.py").write_text(EXAMPLES["SciPy"] + EXAMPLES["mpi4py"] + "print(len(depth))")
    assert run("mpirun", "-np", 4, "python", "-m", "mpi4py", "ring.py").count("250") == 4


def test_the_page_on_subgraphs():
    exec(re.search(r"```python\n(.*?)```", (ROOT / "docs/subgraphs.md").read_text(), re.DOTALL)[1])


def test_the_readme(run):
    code = re.search(r"```python\n(.*?)```", (ROOT / "README.md").read_text(), re.DOTALL)[1]
    assert run("python", "-c", code).split("\n")[:-1] == re.findall(r"# (.*)", code)


def test_the_benchmark(run):
    benchmark = ROOT / "python/bench/benchmark.py"
    assert "g.bfs(root).depth" in run("python", benchmark, "overhead")
    assert "kron:10: Spate" in run("python", benchmark, "scipy", "kron:10", "--repeats", 1)
    frames = benchmark.with_name("frames.py")
    assert "500 names" in run("python", frames, "components", "names", 500, "--rows", 900)
    assert "rows_of, 500 numbers" in run("python", frames, "ids", "numbers", 500)
