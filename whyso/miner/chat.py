"""The chat miner: a chat model does DSEA, DSPA and construction, in one request for each part.

The model only picks sentences by number, and code looks the numbers up. `chat_prompt.py` has the
request, `chat_transcript.py` numbers the thread and cuts it into parts, and `chat_options.py` joins
the replies.
"""

import json
from collections.abc import Collection, Mapping

from langchain_core.messages import HumanMessage, SystemMessage

from whyso.errors import ModelError
from whyso.miner.chat_options import Findings, Option
from whyso.miner.chat_prompt import EARLIER_OPTIONS, INSTRUCTIONS, MORE_FOLLOWS, ThreadReply
from whyso.miner.chat_transcript import Transcript, one_line, size_of
from whyso.miner.stated_options import with_stated_options
from whyso.models.chat.structured import PromptTooLong, StructuredChat
from whyso.records import Rationale, Thread

# Prose takes about four bytes a token. Parts are cut for three, since code takes more tokens.
_USUAL_BYTES_A_TOKEN, _FEW_BYTES_A_TOKEN = 4, 3
_ALWAYS_SENT = len(INSTRUCTIONS) + len(json.dumps(ThreadReply.model_json_schema()))
_SOMETIMES_SENT = len(EARLIER_OPTIONS) + len(MORE_FOLLOWS)
_MOST_REPLY_TOKENS = 4096
_LEAST_ROOM = 2000  # in bytes
_SENTENCES_AN_OPTION, _LONGEST_REMINDER = 3, 240
_NOTHING_READ = range(1, 1)


def mine_by_chat(thread: Thread, chat: StructuredChat, context: int) -> Rationale:
    """`context` is how many tokens the model can hold."""
    transcript, findings = Transcript(thread), Findings()
    room, last = _room(context), _NOTHING_READ
    while last.stop <= len(transcript):
        part = _part_after(last, transcript, room)
        earlier = _reminders(findings.options, transcript, room // 4)
        request = _request(transcript, part, earlier)
        try:
            reply = chat.fill(ThreadReply, [SystemMessage(INSTRUCTIONS), HumanMessage(request)])
        except PromptTooLong:
            # The server holds less than the settings say, or this text takes many tokens.
            room = min(room, size_of(request)) // 2
            if room < _LEAST_ROOM // 2:
                raise
            continue
        findings.add(_checked(reply, part.stop - 1, earlier))
        last = part
    mined = findings.rationale(transcript.quotes)
    return with_stated_options(thread, mined) if thread.kind == "record" else mined


def tokens_to_send(thread: Thread, context: int) -> int:
    """About how many tokens mining this thread will send."""
    transcript, room, last, size = Transcript(thread), _room(context), _NOTHING_READ, 0
    while last.stop <= len(transcript):
        last = _part_after(last, transcript, room)
        size += _ALWAYS_SENT + size_of(_request(transcript, last, {}))
    return size // _USUAL_BYTES_A_TOKEN


def _room(context: int) -> int:
    """How many bytes of the thread a request can hold, and still leave room for the reply."""
    tokens = context - min(context // 4, _MOST_REPLY_TOKENS)
    return max(tokens * _FEW_BYTES_A_TOKEN - _ALWAYS_SENT - _SOMETIMES_SENT, _LEAST_ROOM)


def _part_after(last: range, transcript: Transcript, room: int) -> range:
    # A later part leaves a quarter of the room for the options found so far.
    for_options = room // 4 if last else 0
    return transcript.part_after(last, room - for_options - size_of(transcript.heading()))


def _reminders(options: list[Option], transcript: Transcript, room: int) -> dict[int, str]:
    """The options so far, by number, each in a few lines.

    If not all fit, each gets one sentence. If they still do not, the first is kept, since it is
    usually the main one, and then the latest.
    """
    numbered = list(enumerate(options, 1))
    for sentences in (_SENTENCES_AN_OPTION, 1):
        shown, left = dict[int, str](), room
        for number, option in [*numbered[:1], *reversed(numbered[1:])]:
            lines = [f"Option {number}, {option.outcome} so far:"]
            for own in option.sentences[:sentences]:
                quote = transcript.quotes[own]
                lines.append(
                    f"[{own}] {one_line(f'{quote.author}: {quote.text}', _LONGEST_REMINDER)}"
                )
            left -= sum(size_of(line) + 1 for line in lines)
            if left >= 0:
                shown[number] = "\n".join(lines)
        if left >= 0:
            break
    return dict(sorted(shown.items()))


def _request(transcript: Transcript, part: range, earlier: Mapping[int, str]) -> str:
    notes, body = [], [transcript.heading()]
    if len(part) < len(transcript):
        notes.append(f"This part has sentences {part[0]} to {part[-1]} of {len(transcript)}.")
    if earlier:
        notes.append(EARLIER_OPTIONS)
        body += ["\nOptions found earlier", *earlier.values(), "\nThis part"]
    if part.stop <= len(transcript):
        notes.append(MORE_FOLLOWS)
    thread = "\n".join(["<thread>", *body, transcript.text(part), "</thread>"])
    return "\n\n".join([*notes, thread, "Give the problem and the options."])


def _checked(reply: ThreadReply, last_sentence: int, earlier: Collection[int]) -> ThreadReply:
    """A reply that points at nothing is a failure. Dropping that number would hide a wrong one."""
    for number in [*reply.problem, *(n for option in reply.options for n in option.numbers())]:
        if not 1 <= number <= last_sentence:
            raise ModelError(f"the model named sentence {number}, which it was not shown")
    for option in reply.options:
        if not earlier:  # There is nothing to continue, but the schema makes a model fill this in.
            option.continues = None
        if option.continues is None and not option.sentences:
            raise ModelError("the model gave an option with no sentence")
        if option.continues is not None and option.continues not in earlier:
            raise ModelError(
                f"the model added to option {option.continues}, which it was not shown"
            )
    return reply
