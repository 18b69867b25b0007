"""The lines with which a mail program opens an earlier message that it copies into a reply."""

import re
from collections.abc import Iterator

from whyso.records import Span

# The names of a header's fields, in the languages of the common mail programs.
_FROM = (
    "From|Von|De|Da|Van|Från|Fra|Od|Lähettäjä|Feladó|Kimden|От|От кого|Від|Από"
    "|发件人|寄件者|差出人|送信者|보낸 ?사람"
)
_DATE_OR_SUBJECT = (
    "Sent|Date|Gesendet|Datum|Envoy.|Enviad[oa](?: el| em)?|Fecha|Inviato|Data|Verzonden|Skickat"
    "|Sendt|Wysłano|Odesláno|Lähetetty|Отправлено|Дата|发送时间|日期|寄件日期|送信日時|日時"
    "|Subject|Betreff|Objet|Sujet|Asunto|Oggetto|Assunto|Onderwerp|Ämne|Emne|Temat|Předmět|Aihe"
    "|Tárgy|Konu|Тема|Θέμα|主题|主旨|件名|보낸 날짜|제목"
)
_RECIPIENT = "To|Cc|CC|Reply-To|An|À|A|Pour|Para|Aan|Till|Til|Do|Komu|Кому|收件人|宛先|받는 사람"
_FIELD = re.compile(
    rf"[ \t]{{0,8}}\*{{0,2}}(?:(?P<sender>{_FROM})|(?P<telling>{_DATE_OR_SUBJECT})|{_RECIPIENT})"
    r"\*{0,2}\s?[:：]"
)
_MOST_HEADER_LINES = 12
_EARLIER = (
    r"(?:Original|Forwarded|Reply|Replied|Previous) (?:message|e?-?mail)"
    r"|Message (?:d.origine|transféré)"
    r"|(?:Urspr.ngliche|Weitergeleitete|Original)[ -]?Nachricht|Mensa[jg]em? (?:original|reenviado)"
    r"|Messaggio (?:originale|inoltrato)|Oorspronkelijk bericht|Ursprungligt meddelande"
    r"|(?:Исходное|Пересылаемое) сообщение|原始邮件|邮件原件|元のメッセージ"
)
_MARKER = re.compile(
    rf"[-_=—]{{2,80}} ?(?:{_EARLIER})|(?:{_EARLIER}) ?[-_=—]{{2}}|Begin forwarded message:"
    r"|\W{0,40}(?:Please )?(?:(?:type|write) your )?(?:reply|write) above this line\W{0,40}$",
    re.IGNORECASE,
)
_DASHED_LINE = re.compile(r".{0,80}[-_=—]{3}")

ADDRESS = re.compile(r"[\w*](?:@| at )[\w*-]{1,63}\.[\w*]")
DATE = re.compile(r"\d:\d\d|\d[-/.]\d\d?[-/.]\d|\d,? (?:\w{3,9}\.?,? )?(?:19|20)\d\d\b")
_ON_A_DAY = re.compile(
    r"(?:On|Le|Am|El|Il|Op|Em|Den|W dniu) (?:.{0,40}\d|(?:Mon|Tues|Wednes|Thurs|Fri|Satur|Sun)day)"
)
# English puts the verb last. Other languages may put the writer's name after it.
_WROTE = re.compile(
    r"\b(?:wrote(?: on .{6,40})?|a .crit|escribi.|ha scritto|escreveu) ?:$"
    r"|\b(?:schrieb|schreef|skrev|kirjoitti|napisa.|pisze|napsal|пишет|написал)|写道|書きました|작성"
)
_OPENING = re.compile(
    rf"[-_=—]{{3}}|(?={_ON_A_DAY.pattern}).{{0,40}}(?:{DATE.pattern})|(?i:{_MARKER.pattern})"
)
_WRITER_LAST = re.compile(r"@[\w.-]{3,80}>?\)?(?: writes)? ?:$")
_LONGEST_ATTRIBUTION = 300


def may_open_header(line: str) -> bool:
    """Such a line is never the rest of a wrapped line above it."""
    return bool(_FIELD.match(line) or _OPENING.match(line) or _is_attribution(line))


def mail_headers(lines: list[str], *, attributions: bool = True) -> Iterator[Span]:
    """The first line of each header, and the line after its last.

    A header is a marker such as "Original Message", fields such as "From:", or both. It may also
    be an attribution: a line such as "On Monday, Ann wrote:".
    """
    lines = [line.strip() for line in lines]
    done = 0
    for start, line in enumerate(lines):
        # Most lines are ruled out here, which is much quicker than the checks below.
        if start < done or not (":" in line or "：" in line or _OPENING.match(line)):
            continue
        if _MARKER.match(line):
            end = _fields_end(lines, start + 1) or start + 1
        elif _DASHED_LINE.fullmatch(line):
            end = _fields_end(lines, start + 1)
        else:
            end = _fields_end(lines, start) or (attributions and _attribution_end(lines, start))
        if end:
            yield start, end
            done = end


def _fields_end(lines: list[str], start: int) -> int:
    """Where the fields that begin at `start` end, or 0 if they are not a mail's."""
    end, names = start, set()
    for index in range(start, min(start + _MOST_HEADER_LINES, len(lines))):
        if field := _FIELD.match(lines[index]):
            end = index + 1
            names.add(field.lastgroup)
        # One line that is no field may be the rest of a long list of recipients.
        elif index > end or end == start:
            break
    # "From: 3.4" over "To: 3.5" is no mail, and a pasted commit is its poster's own.
    if "sender" not in names or "[PATCH" in (header := " ".join(lines[start:end])):
        return 0
    return end if "telling" in names or (len(names) > 1 and ADDRESS.search(header)) else 0


def _attribution_end(lines: list[str], start: int) -> int:
    if _is_attribution(lines[start]):
        return start + 1
    is_wrapped = _ON_A_DAY.match(lines[start]) and not lines[start].endswith((".", ":"))
    return start + 2 if is_wrapped and _is_attribution(" ".join(lines[start : start + 2])) else 0


def _is_attribution(line: str) -> bool:
    if not line.endswith((":", "：")) or len(line) > _LONGEST_ATTRIBUTION:
        return False
    if _WRITER_LAST.search(line):
        return bool(DATE.search(line) or line.startswith("Quoting ") or line.endswith("writes:"))
    return bool(
        _WROTE.search(line) and (_ON_A_DAY.match(line) or DATE.search(line) or ADDRESS.search(line))
    )
