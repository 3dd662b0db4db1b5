"""The genome jobs, against the program, whose own tests have the oracles."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import spate
from cases import write_families, write_genome

NAMES = [f"genomes/{name}.fna" for name in ("a0", "a1", "a2", "b0", "b1")]
QUALITY = {"a0": (80, 0), "a1": (99, 1), "a2": (99, 3), "b0": (90, 0), "b1.fna": (95, 0)}


@pytest.fixture
def sketches(in_own_folder):
    sketches = spate.sketch(Path(write_families()))
    sketches.save("all.h5")
    rows = "".join(f"{name}\t{whole}\t{foreign}\n" for name, (whole, foreign) in QUALITY.items())
    Path("quality.tsv").write_text("Name\tCompleteness\tContamination\n" + rows)
    return sketches


def assert_same_table(ours, path):
    theirs = pd.read_csv(path, sep="\t")
    pd.testing.assert_frame_equal(ours, theirs, check_dtype=False, atol=1e-4)


def test_from_files_to_clusters(sketches):
    g = spate.sketch(NAMES).compare(min_ani=90).to_graph()
    assert g.components(allow="ani95").label.tolist() == [0, 0, 0, 3, 3]
    assert g.ids.tolist() == sketches.names == spate.Sketches.open("all.h5").names == NAMES
    assert sketches.to_pandas().bases.tolist() == [60000, 59900, 59800, 60000, 59900]


def test_pairs_are_the_programs_and_quality_is_for_one_call(sketches, run):
    for quality, words in ((QUALITY, ["--quality", "quality.tsv"]), (None, [])):
        run("spate", "compare", "all.h5", "--min-matches", 0, *words, "-o", "pairs.tsv")
        with sketches.compare(min_matches=0, quality=quality) as pairs:
            ani, table = pairs.ani, pairs.to_pandas()
        assert_same_table(table, "pairs.tsv")
        assert ani.tolist() == table.ani.tolist()
        assert len(pairs) == 10
        assert ((pairs.ani_low <= ani) & (ani <= pairs.ani_high)).all()


def test_best_hits(sketches):
    write_genome("stranger.fa", np.random.default_rng(9).integers(0, 4, 30000))
    with pytest.warns(spate.SpateWarning, match="b1"):
        sketches.set_labels({"a0": "A", "a1": "A", "a2": "A", "b0": "B"})
    hits = sketches.compare(["stranger.fa", NAMES[3]], top=2)
    hits.save("hits.tsv")
    assert list(hits.to_pandas()) == list(pd.read_csv("hits.tsv", sep="\t"))
    assert hits.without_hit == ["stranger.fa"]
    assert hits.to_pandas()[["reference", "reference_label", "rank"]].values.tolist() == [
        [NAMES[3], "B", 1],
        [NAMES[4], "", 2],
    ]


def test_representatives(sketches, run):
    assert sketches.dereplicate(95).representatives == [NAMES[0], NAMES[3]]
    assert sketches.dereplicate(95, keep=["a2"]).representatives == [NAMES[2], NAMES[3]]
    best = sketches.dereplicate(95, quality="quality.tsv")
    assert best.representative.tolist() == [1, 1, 1, 4, 4]
    run("spate", "dereplicate", "all.h5", "--ani", 95, "--quality", "quality.tsv", "-o", "best.tsv")
    assert_same_table(best.to_pandas(), "best.tsv")
    best.save("ours.tsv")
    assert sketches.dereplicate(95, keep="ours.tsv").representatives == best.representatives


def test_matrices_and_mash_tables(sketches, run):
    pairs, matrix = sketches.compare(), sketches.distances()
    assert matrix[pairs.reference, pairs.query] == pytest.approx(1 - pairs.ani / 100)
    sketches.save_phylip("ours.phylip")
    pairs.save("ours.mash", format="mash")
    for form in ("phylip", "mash"):
        theirs = run("spate", "compare", "all.h5", "--format", form, "-o", "-")
        assert Path(f"ours.{form}").read_text() == theirs


def test_upkeep(sketches):
    pooled = spate.sketch(NAMES[:2], name=NAMES[0], like=sketches)
    assert pooled.to_pandas().bases.tolist() == [119900]
    assert spate.merge(pooled, "all.h5", replace=True).to_pandas().bases[0] == 60000
    fewer = spate.merge("all.h5", drop=["a1", "b0"])
    assert (fewer.names, fewer.dropped) == (NAMES[::2], NAMES[1::2])
    assert spate.merge(sketches, only=["b0"]).names == [NAMES[3]]
    with pytest.warns(spate.SpateWarning, match="a0") as told:
        assert len(spate.merge(sketches, pooled)) == 6
    assert told[0].filename == __file__


def test_a_blacklist(sketches):
    count = spate.derive_blacklist("genomes", "common.fa", min_genomes=3)
    assert count == Path("common.fa").read_text().count(">") > 0
    assert spate.sketch("genomes", blacklist="common.fa").blacklist_kmers == count


def test_bad_input_names_its_cause(sketches):
    Path("junk.fa").write_text("no sequence")
    with pytest.warns(spate.SpateWarning, match="junk.fa"):
        assert spate.sketch(["junk.fa", NAMES[0]], skip_bad=True).skipped == ["junk.fa"]
    for cause, call in (
        ("junk.fa", lambda: spate.sketch("junk.fa")),
        (
            "ani80 is incomplete",
            lambda: sketches.compare(min_ani=95).to_graph().components(allow="ani80"),
        ),
        (
            "ani80 is incomplete",
            lambda: sketches.compare(min_ani=95).to_graph().bfs(NAMES[0], pattern="ani80*"),
        ),
        ("write 95", lambda: sketches.compare(min_ani=0.95)),
        ("a1", lambda: sketches.dereplicate(95, quality={"a0": (90, 0)})),
        ("context", lambda: sketches.compare(spate.sketch(NAMES, context=spate.Context()))),
    ):
        with pytest.raises(spate.InputError, match=cause):
            call()


def test_outputs_spare_inputs_and_other_merges(sketches):
    first, second = spate.Sketches.open("all.h5"), spate.Sketches.open("all.h5")
    pairs = first.compare()
    for save in (pairs.save, pairs.to_graph().save, first.dereplicate(95).save):
        with pytest.raises(spate.InputError, match="all.h5 is an input"):
            save("all.h5")
    Path("tree.phylip").symlink_to(NAMES[0])
    with pytest.raises(spate.InputError, match="tree.phylip is an input"):
        sketches.save_phylip("tree.phylip")
    with pytest.raises(spate.InputError, match="quality.tsv is an input"):
        sketches.dereplicate(95, quality="quality.tsv").save("quality.tsv")
    spate.merge(first, only=NAMES[:2]).save("all.h5")
    with pytest.raises(spate.InputError, match="all.h5 has changed since it was read"):
        second.save("all.h5")
    assert spate.Sketches.open("all.h5").names == NAMES[:2]
