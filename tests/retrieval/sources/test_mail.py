"""Mail files, read into threads."""

import gzip
import mailbox
from datetime import UTC, datetime, timedelta
from email.message import EmailMessage
from email.utils import format_datetime

import pytest

from whyso.miner.discussion import Discussion
from whyso.miner.features import sentence_features
from whyso.records import Notice, Thread, alias_of
from whyso.retrieval.sources.files import read_path

ENVELOPE = "From ann at example.org  Mon Feb  3 10:00:00 2020\n"


def mail(id, subject="Cache", *, day=0, after="", body="It is fast.", sender="Ann <a@x>", more=""):
    date = format_datetime(datetime(2020, 2, 3, tzinfo=UTC) + timedelta(days=day))
    references = " ".join(f"<{each}@x>" for each in after.split())
    return (
        f"From: {sender}\nDate: {date}\nSubject: {subject}\nMessage-ID: <{id}@x>\n"
        f"References: {references}\n{more}\n{body}\n"
    )


def mbox(*mails):
    return "\n".join(ENVELOPE + each for each in mails).encode()


@pytest.fixture
def read(tmp_path):
    def read(*mails):
        (tmp_path / "list.mbox").write_bytes(mbox(*mails))
        return list(read_path(tmp_path / "list.mbox"))

    return read


def ids(threads):
    return [" ".join(post.id.removesuffix("@x") for post in thread.posts) for thread in threads]


def test_a_thread_spans_files_of_every_form_and_holds_each_mail_once(tmp_path):
    first = mail("a", "[dev] [RFC] Cache")
    (tmp_path / "2020-February.txt").write_bytes(mbox(first))
    (tmp_path / "2020-April.txt.gz").write_bytes(gzip.compress(mbox(mail("c", day=70, after="b"))))
    (tmp_path / "saved.eml").write_text(mail("b", "Disks", day=1, after="a"), newline="\r\n")
    maildir = mailbox.Maildir(tmp_path / "Maildir")
    (tmp_path / "Maildir" / "dovecot-uidlist").write_text("3 V1 N3")
    maildir.add(first)
    maildir.add(mail("d", day=71, after="a c", body=""))
    (thread,) = read_path(tmp_path)
    assert (thread.key, thread.title, ids([thread])) == ("a@x", "[RFC] Cache", ["a b c d"])
    assert thread.created == "2020-02-03T00:00:00Z"


@pytest.mark.parametrize(
    ("first", "second", "together"),
    [
        (mail("a"), mail("b", "RE: [dev] Re:  cache", day=20), True),
        (mail("a"), mail("b", day=20, body="> It is fast.\n\nIs it?"), True),
        (mail("a"), mail("b", day=1), True),
        (mail("a", after="gone"), mail("b", day=400, after="gone"), True),
        (mail("a"), mail("b", "Re: Cache", day=400), False),
        (mail("a", "Weekly report"), mail("b", "Weekly report", day=7), False),
        (mail("a", "[dev]"), mail("b", "Re: [dev]", day=1), False),
        (mail("a", "(no subject)"), mail("b", "(no subject)", day=1), False),
        (mail("a", after="digest"), mail("b", "Logo", day=1, after="digest"), False),
    ],
)
def test_a_subject_joins_only_mails_that_belong_together(read, first, second, together):
    assert ids(read(second, first)) == (["a b"] if together else ["a", "b"])


def test_a_wrong_clock_or_a_circle_of_references_loses_nothing(read):
    assert ids(read(mail("a"), mail("b", day=-3, after="a"))) == ["a b"]
    assert ids(read(mail("a", after="b a"), mail("b", day=1, after="a"))) == ["a b"]


def test_two_mails_with_one_id_are_both_kept(read):
    (thread,) = read(mail("a"), mail("a", day=1, body="It is small."))
    assert [post.text for post in thread.posts] == ["It is fast.", "It is small."]


def test_a_mail_without_id_or_date_is_dated_by_its_envelope_and_kept_once(read):
    bare = "From: ann@example.org\nDate: soon\nSubject: Cache\n\nIt is fast.\n"
    (thread,) = read(bare, bare)
    assert [post.date for post in thread.posts] == ["2020-02-03T10:00:00Z"]


def test_from_at_the_start_of_a_line_starts_no_mail(read):
    (thread,) = read(mail("a", body="From here on it is fast.\n\n>From there it is slow."))
    assert [q.text for q in thread.sentences()] == [
        "From here on it is fast.",
        "From there it is slow.",
    ]


@pytest.mark.parametrize(
    ("sender", "name"),
    [
        ("ann at example.org (Ann Lee (Ops))", "Ann Lee (Ops)"),
        ("zoe at example.org (=?ISO-8859-1?Q?Zo=EB?=)", "Zoë"),
        ("Zoë <zoe@example.org>", "Zoë"),
        ('"Ann Lee via dev" <dev@example.org>', "Ann Lee"),
        ("ann@example.org", "ann"),
        ("ann at example.org (ann at example.org)", "ann"),
    ],
)
def test_the_author_is_a_name(read, sender, name):
    assert read(mail("a", sender=sender))[0].posts[0].author == name


@pytest.mark.parametrize(("charset", "encoding"), [("koi8-r", "base64"), ("utf-8", "8bit")])
def test_mime_gives_the_plain_text_without_attachments(tmp_path, charset, encoding):
    message = EmailMessage()
    message["From"], message["Subject"] = "ann@example.org", "Кэш"
    message["Archived-At"] = "<https://example.org/1>"
    message.set_content("Диски медленные.", charset=charset, cte=encoding)
    message.add_alternative("<p>The same again.</p>", subtype="html")
    message.add_attachment("A long log.", filename="log.txt")
    (tmp_path / "one.eml").write_bytes(bytes(message))
    (thread,) = read_path(tmp_path / "one.eml")
    assert (thread.title, thread.posts[0].text) == ("Кэш", "Диски медленные.")
    assert thread.url == "https://example.org/1"


@pytest.mark.parametrize(
    ("content_type", "body"),
    [
        ("text/html", "<blockquote>Why?</blockquote><p>It is <b>fast</b>.</p>"),
        ("text/plain; format=flowed; delsp=yes", "It is fa \nst."),
        ("text/plain; charset=no-such-charset", "It is fast."),
    ],
)
def test_other_kinds_of_body_are_read(read, content_type, body):
    (thread,) = read(mail("a", body=body, more=f"Content-Type: {content_type}\n"))
    assert [quote.text for quote in thread.sentences()] == ["It is fast."]


def test_a_bad_message_is_named_and_the_rest_go_in(read):
    broken = mail("b", more="Content-Type: multipart/mixed; boundary=absent\n")
    notice, thread = read(mail("a"), broken, mail("c", day=1, after="a b"))
    assert "list.mbox, message 2, was skipped: its MIME parts" in notice.text
    assert ids([thread]) == ["a c"]


def test_a_thread_is_found_by_key_and_alias_and_is_stored_once(tmp_path, importer, store):
    for name in ("one.mbox", "two.mbox"):
        (tmp_path / name).write_bytes(mbox(mail("a"), mail("b", day=1, after="a")))
        importer.add(tmp_path / name)
    assert len(store.ids()) == 1
    assert store.find(alias_of("a@x")) == store.find("a@x") == store.ids()
    assert alias_of("EX-1") == "EX-1"


def test_the_miner_takes_the_first_mail_for_the_opening_post(read):
    (thread,) = read(mail("a"), mail("b", day=1, after="a"))
    opening = thread.posts[0].model_copy(update={"id": "description"})
    issue = thread.model_copy(update={"kind": "issue", "posts": (opening, thread.posts[1])})
    assert (sentence_features(Discussion(thread)) == sentence_features(Discussion(issue))).all()


@pytest.mark.parametrize(
    ("path", "mails"), [("samples/mbox", 10), ("corpora/mail-gpsd-dev.tar.xz", 9566)]
)
def test_real_archives_are_read_whole(shared, path, mails):
    found = list(read_path(shared / path))
    assert not [item for item in found if isinstance(item, Notice)]
    assert sum(len(item.posts) for item in found if isinstance(item, Thread)) == mails
