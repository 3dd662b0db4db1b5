from pathlib import Path

import pytest
from cases import write_families

SCRIPT = ("python", "-m", "mpi4py", Path(__file__).with_name("on_ranks.py"))

# NCCL takes two ranks on one GPU only if it believes that they are on different hosts.
AS_HOSTS = ("sh", "-c", 'NCCL_HOSTID=rank$OMPI_COMM_WORLD_RANK exec "$@"', "sh")


@pytest.mark.parametrize("ranks", [1, 2, 3, 7])
def test_on_the_cpu(run, ranks):
    write_families()
    assert run("mpirun", "-np", ranks, *SCRIPT, "cpu", "auto").count("passed") == ranks


def raise_on_one_rank(run, launcher, *options):
    """Its peer waits for it in a call, so closing would wait for the timeout."""
    Path("alone.py").write_text(
        "import sys, spate\n"
        "from mpi4py import MPI\n"
        "with spate.Context(MPI.COMM_WORLD, backend=sys.argv[1], exchange=sys.argv[2]) as own:\n"
        "    with spate.Graph.generate('grid', 4, context=own) as g:\n"
        "        g.bfs(0)\n"
        "        assert own.rank == 0, 'rank 1 is alone'\n"
        "        g.bfs(1)\n"
    )
    command = ("mpirun", "-np", 2, *launcher, "python", "-m", "mpi4py", "alone.py", *options)
    assert "AssertionError: rank 1 is alone" in run(*command, status=1)


def test_an_exception_of_one_rank_is_seen(run):
    raise_on_one_rank(run, (), "cpu", "auto")


@pytest.mark.usefixtures("gpu")
def test_an_exception_of_one_rank_is_seen_under_nccl(run):
    raise_on_one_rank(run, AS_HOSTS, "cuda", "nccl")


@pytest.mark.usefixtures("gpu")
@pytest.mark.parametrize(("ranks", "exchange"), [(2, "nccl"), (3, "mpi")])
def test_on_the_gpu(run, ranks, exchange):
    write_families()
    output = run("mpirun", "-np", ranks, *AS_HOSTS, *SCRIPT, "cuda", exchange)
    assert output.count("passed") == ranks
