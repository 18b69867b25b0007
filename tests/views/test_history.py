import pytest

from whyso import Whyso, WhysoError


def test_an_empty_topic_is_an_error():
    with pytest.raises(WhysoError, match="topic"):
        Whyso().history(" ?")


def test_history_is_dated_quoted_and_oldest_first(demo):
    changes = demo.history("payload size limit").changes
    limits = [change.thread.key for change in changes if "limit" in change.thread.title.lower()]
    assert limits == ["PARCEL-4", "PARCEL-11"]
    assert all(change.date and change.quote for change in changes)
    assert demo.history("kubernetes operator").changes == ()
