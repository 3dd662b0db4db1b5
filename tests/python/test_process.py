"""Spate as a guest in a process: launchers, threads, signals and what it links with."""

import logging
import os
import re
import signal
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from importlib import metadata
from pathlib import Path

import numpy as np
import pytest
import spate

SEARCH = "import spate; print(spate.Graph.from_edges([0], [1]).bfs(0).reached, flush=True)"


def test_it_is_one_version_with_the_program(run):
    assert spate.__version__ == metadata.version("spate")
    assert spate.__version__ in run("spate", "--version")


@pytest.mark.parametrize(("lacking", "package"), [("MPI", "openmpi"), ("HDF5", "hdf5-openmpi")])
def test_a_missing_library_takes_one_line(run, lacking, package):
    hidden = f"-DCMAKE_DISABLE_FIND_PACKAGE_{lacking}=ON"
    output = run("cmake", Path(__file__).parents[2], "-DSPATE_PYTHON=ON", hidden, status=1)
    assert re.search(f"Spate needs .*{lacking}: .* apt install lib{package}-dev\n", output)


def test_numpy_is_all_that_it_needs(run):
    assert [need for need in metadata.requires("spate") if "extra" not in need] == ["numpy>=1.23"]
    others = "{'scipy', 'pandas', 'networkx', 'mpi4py', 'typing_extensions'} & set(sys.modules)"
    assert run("python", "-c", f"{SEARCH}; import sys; print({others})") == "2\nset()\n"


def test_the_module_uses_no_symbol_of_mpi(run):
    symbols = run("nm", "--dynamic", spate._native.__file__)
    assert "spate_bfs" in symbols
    assert not re.search(r"\b(p?mpi|ompi|mpich)", symbols, re.IGNORECASE)


@pytest.mark.parametrize(
    "script",
    [
        f"{SEARCH}; from mpi4py import MPI; MPI.COMM_WORLD.Barrier()",
        f"from mpi4py import MPI; {SEARCH}",
        "from mpi4py import MPI; import spate; g = spate.Graph.from_edges([0], [1]);"
        "found = g.bfs(0); MPI.Finalize(); print(found.reached); del g",
        f"import threading; t = threading.Thread(target=exec, args=({SEARCH!r},)); t.start()",
    ],
)
def test_mpi_may_be_started_by_either(run, script):
    assert run("python", "-c", script) == "2\n"


def test_a_slurm_step_without_pmi(run):
    step = {"SLURM_JOBID": "1", "SLURM_STEP_ID": "0", "SLURM_PROCID": "0", "SLURM_NODELIST": "n1"}
    assert run("python", "-c", SEARCH, **step) == "2\n"


def test_children_may_run_the_program(run):
    child = "import os; os.system('mpirun -np 2 spate components grid:4 --backend cpu')"
    assert "1 component" in run("python", "-c", f"{SEARCH}; {child}")


def test_a_forked_child_is_refused(run):
    child = f"import os\nif os.fork(): os._exit(os.waitstatus_to_exitcode(os.wait()[1]))\n{SEARCH}"
    assert "fork" in run("python", "-c", f"{SEARCH}\n{child}", status=1)


def test_threads_share_a_graph():
    g = spate.Graph.from_edges(np.arange(999), np.arange(1, 1000))

    def search(source):
        spate.Graph.generate("grid", 6).components()
        return g.bfs(source).depth[999]

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(search, range(200))) == [999 - source for source in range(200)]


def test_a_long_call_releases_the_gil_and_ctrl_c_ends_it():
    signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job ignores it
    g = spate.Graph.generate("grid", 20)
    reached = g.bfs(0).reached
    sent = []

    def press():
        for _ in range(30):  # each turn needs the GIL
            time.sleep(0.01)
        sent.append(time.monotonic())
        os.kill(os.getpid(), signal.SIGINT)

    threading.Thread(target=press).start()
    with pytest.raises(KeyboardInterrupt):
        g.centrality("betweenness")
    assert time.monotonic() - sent[0] < 3
    assert g.bfs(1).reached == reached == 1 << 20


def test_ctrl_c_between_short_calls_is_never_lost_and_leaves_no_lock(run):
    script = """if True:
        import signal, spate, threading
        g = spate.Graph.from_edges([0], [1])
        g.bfs(0).depth
        signal.signal(signal.SIGALRM, signal.default_int_handler)
        for turn in range(1000):
            try:
                signal.setitimer(signal.ITIMER_REAL, 1e-4 + turn * 1e-7)
                for _ in range(100000):
                    g.bfs(0).depth
                print("lost")
            except KeyboardInterrupt:
                pass
        other = threading.Thread(target=lambda: print(g.bfs(0).reached), daemon=True)
        other.start()
        other.join(20)"""
    assert run("python", "-c", script) == "2\n"


def test_a_handler_cannot_pull_the_graph_from_under_a_call():
    g = spate.Graph.generate("grid", 16)
    g.bfs(0)
    before = signal.signal(signal.SIGUSR1, lambda *_: g.close())
    threading.Timer(0.2, os.kill, (os.getpid(), signal.SIGUSR1)).start()
    with pytest.raises(spate.InputError, match="handler"):
        g.centrality("betweenness")
    signal.signal(signal.SIGUSR1, before)
    assert g.bfs(0).reached == 1 << 16


def test_exit_ends_the_call_of_a_daemon_thread(run):
    script = """if True:
        import spate, threading, time
        g = spate.Graph.generate("grid", 18)
        threading.Thread(target=g.centrality, args=["betweenness"], daemon=True).start()
        time.sleep(0.2)
        print("done")"""
    assert run("python", "-c", script) == "done\n"


def test_another_handler_ends_a_call_with_its_own_exception(caplog):
    def give_up(*_):
        raise TimeoutError

    g = spate.Graph.generate("grid", 20)
    before = signal.signal(signal.SIGUSR1, give_up)

    def send_after_progress():
        deadline = time.monotonic() + 60
        while "left" not in caplog.text and time.monotonic() < deadline:
            time.sleep(0.05)
        os.kill(os.getpid(), signal.SIGUSR1)

    sender = threading.Thread(target=send_after_progress)
    sender.start()
    with pytest.raises(TimeoutError), caplog.at_level(logging.INFO, "spate"):
        g.centrality()
    sender.join()
    signal.signal(signal.SIGUSR1, before)
    assert "left" in caplog.text
