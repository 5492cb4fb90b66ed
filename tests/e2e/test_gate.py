from tests.support import manual
from tests.support.liboqs_tools import build


def test_the_manuals_recipe_fails_a_slower_build_and_passes_a_faster_one(pqlab):
    # So far apart that no load on the machine can change the outcome.
    quick, slow = build(pqlab.folder / "quick"), build(pqlab.folder / "slow", slower_by=300)
    for before, after, status, outcome in ((quick, slow, 1, "failed"), (slow, quick, 0, "passed")):
        changes = {"$BEFORE": before, "$AFTER": after, "ML-KEM-768": "bare"}
        done = manual.follow(pqlab, "cat > gate", instead=changes)
        assert (done.returncode, f"The gate {outcome}" in done.stderr) == (status, True), (
            done.stderr
        )
        comment = (pqlab.folder / "comment.md").read_text()
        assert comment.startswith(f"### The gate {outcome}")
        assert "bare, before → after" in comment
        assert comment.count("**regression") == 3 * status


def test_a_gate_that_could_never_fail_is_refused_before_anything_runs(pqlab):
    experiment = "{workload: kem, matrix: {algorithm: X25519}}"
    said = pqlab("run", "-", "--fail-above=2", stdin=experiment, status=2).stderr
    assert "needs cases with a twin" in said
    assert "running" not in said
    assert "must be a percentage" in pqlab("compare", "a", "b", "--fail-above=-1", status=2).stderr
