"""Which parts of a mail's body are its writer's own sentences."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from whyso.text.convert import convert

OWN = "We keep the cache in memory because disks are slow."


def sentences(body):
    text, spans, _ = convert(body, "mail")
    return [text[start:end] for start, end in spans]


def quoted(body):
    text, _, spans = convert(body, "mail")
    return [text[start:end] for start, end in spans]


@pytest.mark.parametrize(
    "body",
    [
        "We keep the entire cache in memory on every worker because\nNFS is slow here.",
        "We keep the entire cache in memory on every worker \r\nbecause NFS is slow here.",
        "We keep the entire cache in memory on every worker\nbecause\nNFS is slow here.",
        "    We keep the entire cache in memory on every worker\n    because NFS is slow here.",
        "  * We keep the entire cache in memory on every worker\n    because NFS is slow here.",
    ],
)
def test_wrapped_lines_form_a_sentence_again(body):
    assert sentences(body) == [
        "We keep the entire cache in memory on every worker because NFS is slow here."
    ]


def test_a_proposal_keeps_its_headings_and_list_items_apart():
    body = (
        "Rationale\n=========\n\nThere are two costs:\n"
        "  1. every worker has to open a socket of its own to the\n     broker\n"
        "  2. proxies drop idle sockets\n"
    )
    assert sentences(body) == [
        "There are two costs:",
        "every worker has to open a socket of its own to the broker",
        "proxies drop idle sockets",
    ]


@pytest.mark.parametrize(
    "attribution",
    [
        "On Mon, 3 Feb 2020 at 10:00, Ann Lee <ann@example.org> wrote:",
        "On Mon, Feb 3, 2020 at 10:00 AM, Ann Lee <\nann at example.org> wrote:",
        "On Mon, Feb 3, 2020 at 10:00 AM, Ann Lee <ann@example.org>\nwrote:\n",
        "Le 03/02/2020 à 10:00, Ann Lee a écrit :",
        "Ann Lee schrieb am 03.02.2020 um 10:00:",
        "2020-02-03 10:00 GMT+01:00 Ann Lee <ann at example.org>:",
        "Ann Lee writes:",
        "[Ann Lee]",
    ],
)
def test_a_quote_and_the_line_above_it_are_not_the_writers(attribution):
    body = f"{attribution}\n> Why not use\n> > a file?\n\n{OWN}"
    assert (sentences(body), quoted(body)) == ([OWN], ["Why not use a file?"])


def test_a_sentence_that_leads_into_a_quote_is_kept():
    assert sentences("The manual is clear on this:\n> Never block.") == [
        "The manual is clear on this:"
    ]


def test_the_unmarked_rest_of_a_long_quoted_line_is_quoted():
    body = (
        "> I would much rather write the cache to a file on the local disk of each\n"
        f"worker, since it survives a restart.\n\n{OWN}"
    )
    assert sentences(body) == [OWN]
    assert quoted(body)[0].endswith("of each worker, since it survives a restart.")


@pytest.mark.parametrize(
    "heading",
    [
        "-----Original Message-----\nFrom: Ann\nSent: Monday",
        "From: Ann Lee\nSent: Monday\nTo: dev",
        "---------- Forwarded message ----------",
        "On Feb 3, 2020, at 10:00, Ann Lee <ann@example.org> wrote:",
    ],
)
def test_an_earlier_mail_without_quote_marks_is_quoted(heading):
    body = f"{OWN}\n\n{heading}\n\nFiles are better.\n"
    assert (sentences(body), quoted(body)[-1]) == ([OWN], "Files are better.")


def test_a_reply_goes_on_below_an_indented_quote():
    assert sentences(f"On 3 Feb 2020, Ann Lee wrote:\n\n    Files are better.\n\n{OWN}") == [OWN]


@pytest.mark.parametrize(
    "ending",
    [
        "-- \nAnn Lee\nSimple things should be simple.",
        "--\nAnn Lee, who likes long walks",
        "Cheers,\nAnn",
        "Regards\n\nAnn.",
        "-ann",
        "Sent from my phone",
        f"{'_' * 47}\nDev mailing list\ndev@example.org\nhttps://example.org/listinfo/dev",
        "-- \nYou received this message because you are subscribed to the group.",
        "-------------- next part --------------\nAn HTML attachment was scrubbed...\nURL: <x>",
        "-----BEGIN PGP SIGNATURE-----\nVersion: 1\n\nabcd\n-----END PGP SIGNATURE-----",
    ],
)
def test_signatures_footers_and_stubs_are_no_sentences(ending):
    assert sentences(f"{OWN}\n\n{ending}\n") == [OWN]


def test_two_dashes_between_sections_start_no_signature():
    assert sentences(f"Here is one more thing.\n\n--\n\n{OWN}") == ["Here is one more thing.", OWN]


@pytest.mark.parametrize(
    "code",
    [
        "    def get(key):\n        # look in the cache first\n        return cache[key]",
        "fn get(key: Key) -> Value {\n    cache\n}",
        ">>> cache.get(1)\nNothing was found in the cache",
        "--- a/notes\n+++ b/notes\n@@ -1,2 +1,2 @@\n The cache is kept\n-on a disk.\n+here.",
    ],
)
def test_code_and_patches_can_be_searched_but_are_no_sentences(code):
    body = f"Look at this:\n\n{code}\n\n{OWN}"
    assert sentences(body) == ["Look at this:", OWN]
    assert code.split("\n")[-1].strip() in convert(body, "mail").text


PIECES = ["\n", "\n\n", " ", "> ", ">>> ", "-- \n", "* ", "Ann wrote:", "x = 1", "\xa0", "\f", OWN]


@given(st.lists(st.sampled_from(PIECES)).map("".join))
def test_any_body_gives_sentences_that_lie_within_one_line(body):
    assert all(text.strip() and "\n" not in text for text in sentences(body))
