"""Work that runs in the background."""

import threading
from itertools import count
from unittest.mock import Mock, call

import pytest

from whyso.errors import ModelError, WhysoError
from whyso.progress import Reporter
from whyso.records import Notice
from whyso.ui.chat.jobs import Job, Jobs, VisitorReporter


def test_work_that_is_stopped_ends_at_its_next_step_and_is_not_said_to_have_failed():
    job, ended = Job("Counting"), threading.Event()

    def work(job):
        try:
            for done in count():
                VisitorReporter().step("Counting", done, None)
                job.stop()
        finally:
            ended.set()
            raise ModelError("stopped")

    job.start(work)
    assert ended.wait(60)
    assert [notice.text for notice in job.progress.each(Notice)] == ["Stopped."]


def test_work_that_cancels_itself_as_it_fails_is_said_to_have_failed():
    def work(job):
        job.cancelled.set()
        raise ModelError("it broke")

    (job := Job("Thinking")).start(work)
    assert job.has_news.wait(60)
    assert [notice.text for notice in job.progress.each(Notice)] == ["Failed: it broke"]


def test_one_visitor_cannot_start_work_without_end():
    jobs = Jobs()
    with pytest.raises(WhysoError, match="are running"):
        for _ in range(100):
            jobs.start("ada", "here", Job("Waiting"), lambda job: [job.cancelled.wait(60)])
    jobs.start("bob", "here", Job("Waiting"), lambda _: [])
    jobs.clear("ada", "here")
    assert jobs.of("ada") == [] and len(jobs.of("bob")) == 1


def test_the_owner_hears_what_is_said_and_the_steps_of_work_that_is_no_visitors():
    reporter = VisitorReporter(owner := Mock(Reporter))
    reporter.step("Upgrading", 1, 2)

    def work(job):
        reporter.step("Reading", 1, 2)
        reporter.waiting(60)
        reporter.say("Downloading a model.")
        yield job.progress.doing

    (job := Job("Thinking")).start(work)
    assert job.has_news.wait(60) and job.progress.events == ("Downloading a model.",)
    assert owner.mock_calls == [call.step("Upgrading", 1, 2), call.say("Downloading a model.")]
