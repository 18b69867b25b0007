"""Four questions about real trackers, to which nothing was fitted.

Embedding the corpora takes minutes, so these run only with WHYSO_REGRESSION=1.
"""

import os

import pytest

from whyso import Reporter, Settings, Whyso
from whyso.evals.corpora import corpus_settings
from whyso.evals.labelled import DataFolder

pytestmark = pytest.mark.skipif(
    not os.environ.get("WHYSO_REGRESSION"), reason="slow; set WHYSO_REGRESSION=1"
)


def opened(shared, corpus):
    return Whyso(corpus_settings(DataFolder(shared), corpus, Settings(quick=True), Reporter()))


def numbers(threads):
    return [int(thread.key.rpartition("#")[2]) for thread in threads]


@pytest.fixture(scope="module")
def secp(shared):
    return opened(shared, "github-secp256k1")


def test_a_pull_request_that_went_on_elsewhere_is_not_rejected(secp):
    answer = secp.ask("Why was the endomorphism optional, and then not?")
    assert set(numbers(answer.threads[:2])) == {826, 830}
    assert any("patent" in reason.text for reason in answer.reasons)
    assert all(solution.outcome != "rejected" for solution in answer.solutions())


def test_the_latest_decision_and_its_reason_come_before_the_older_one(secp):
    answer = secp.ask("Why does the signing table default to 86 kB?")
    assert numbers(answer.threads[:2]) == [1564, 1549]


def test_a_history_holds_most_of_its_turning_points_in_order(secp):
    changes = secp.history("contexts and their precomputed tables").changes
    told = [n for n in numbers(c.thread for c in changes) if n in (208, 254, 956, 988, 1126)]
    assert len(told) >= 3 and told == sorted(told)


@pytest.mark.xfail(strict=True, reason="a thread that states the default is taken to explain it")
def test_a_default_that_nobody_explained_is_not_on_record(shared):
    answer = opened(shared, "jira-zookeeper").ask("Why does maxClientCnxns default to 60?")
    assert answer.status == "not_recorded"
