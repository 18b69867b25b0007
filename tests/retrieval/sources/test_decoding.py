import pytest
from exports import csv_text, read

from whyso.records import Notice


def export(*descriptions):
    rows = [[f"EX-{n}", "Title", text] for n, text in enumerate(descriptions, 1)]
    return csv_text([["Issue key", "Summary", "Description"], *rows])


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        *((word, "cp1252") for word in ("Café", "naïve", "Núñez", "£5", "It’s à 20°C", "Guðrún")),
        ("Þórður segja já, nýtt ýmislegt.", "cp1252"),
        ("\x1b[31mFAILED\x1b(B\x1b[m, and ✓ after it.", "utf-8"),
        ("容量を節約できるので gzip で圧縮します。", "iso2022_jp"),
        *(("Naïve, 圧縮.", name) for name in ("utf-8", "utf-16", "utf-16-be", "utf-32")),
        ("容量を節約できるので、gzip で圧縮します。" * 3, "shift_jis"),
        ("C++ and a+b-c, or ~{this~}.", "ascii"),
    ],
)
def test_text_is_read_as_it_was_written(text, encoding):
    thread, *notices = read(export(text).encode(encoding))
    assert thread.posts[0].raw == text
    assert not (notices and encoding.startswith(("utf", "ascii")))


def test_a_letter_far_into_a_file_decides_its_encoding():
    found = read(export(" " * 400_000, "Zoë agrees.").encode("cp1252"))
    assert found[1].posts[0].raw == "Zoë agrees."


@pytest.mark.parametrize(
    "content",
    [
        export("Храним даты в UTC.", "It is 20?C.").encode().replace(b"?", b"\xb0"),
        export("Zoë’s café.", "It is 20?C.").encode().replace(b"?", b"\xb0"),
        export("Храним даты в UTC, потому что так проще.").encode("cp1251"),
        export("容量を節約できるので gzip で圧縮します。").encode("shift_jis"),
        export("디스크가 가득 차서 로그를 압축합니다.").encode("euc_kr"),
        export("因为磁盘空间不足，所以我们压缩日志。").encode("gbk"),
        "From: ann@x.example\nSubject: S\n\nДиски медленные.".encode("koi8-r"),
    ],
)
def test_a_file_whose_encoding_is_in_doubt_is_named(content):
    [notice] = [each for each in read(content, name="odd") if isinstance(each, Notice)]
    assert notice.code == "encoding_in_doubt"
    assert notice.text.startswith("odd") and "save it as UTF-8" in notice.text


@pytest.mark.parametrize(
    ("stated", "actual"),
    [("iso-8859-2", "iso-8859-2"), ("us-ascii", "utf-8"), ("iso-8859-1", "utf-8")],
)
def test_a_mail_is_read_in_its_stated_charset_unless_it_is_in_utf8(stated, actual):
    mail = f"From: a@x.example\nSubject: S\nContent-Type: text/plain; charset={stated}\n\nŁódź"
    [thread] = read(mail.encode(actual))
    assert thread.posts[0].raw == "Łódź"
