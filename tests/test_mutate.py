"""tools/mutate.py is run by hand, so check here that it still fits the package."""

import mutate
import pytest

PACKAGE = mutate.ROOT / "bandit_teach"


@pytest.mark.parametrize("slip", mutate.SLIPS, ids=lambda slip: slip[0])
def test_a_slip_has_one_place(slip):
    name, right, _, lesson = slip
    assert (PACKAGE / "learners" / f"{name}.py").read_text("utf-8").count(right) == 1
    assert any(mutate.ROOT.glob(f"notebooks/{lesson}_*.ipynb"))


@pytest.mark.parametrize(
    ("module", "first"),
    [
        ("logs", "test_logs.py"),
        ("queries/linear", "queries/test_linear.py"),
        ("_proof_checker/chains", "proof_checker/test_chains.py"),
        ("_support/counts", "support/test_counts.py"),
    ],
)
def test_a_modules_own_tests_come_first(module, first):
    assert mutate.tests_of(mutate.ROOT, module)[0] == mutate.ROOT / "tests" / first
