"""The answers that visitors were shown, in their conversations."""

import json
import secrets
from collections.abc import Mapping
from typing import Any, NamedTuple

from pydantic import ValidationError

from whyso.errors import StoreError
from whyso.records import Answer, Conversation, Coverage, Notice, SavedAnswer
from whyso.retrieval.store.chores import Chores
from whyso.retrieval.store.database import Database
from whyso.retrieval.store.encoding import digest, fields_json
from whyso.retrieval.store.redaction import redacted, slimmed, without_note
from whyso.retrieval.store.standing import Standing
from whyso.text.words import well_formed

_THREAD_HAS_CHANGED = "edition IS NOT (SELECT digest FROM threads WHERE threads.id = thread)"
_UNREADABLE = Notice(code="not_readable", text="A part of this saved answer could not be read.")


class Asking(NamedTuple):
    """Who asked a question, and when."""

    visitor: str
    conversation: str
    asked: str


class Conversations:
    """A conversation is named by its visitor, so no visitor can reach another's by its name."""

    def __init__(self, db: Database) -> None:
        self._db = db

    def listed(self, visitor: str) -> list[Conversation]:
        """The one that was last asked in comes first."""
        rows = self._db.rows(
            "SELECT conversation, (SELECT question FROM answers WHERE visitor = ?1"
            " AND conversation = own.conversation ORDER BY asked), max(asked), count(*)"
            " FROM answers AS own WHERE visitor = ?1 GROUP BY conversation ORDER BY 3 DESC",
            [_hidden(visitor)],
        )
        return [
            Conversation(name=name, title=title, date=_to_the_second(asked), answers=count)
            for name, title, asked, count in rows
        ]

    def open(self, visitor: str, conversation: str) -> list[SavedAnswer]:
        """Its answers, in the order of asking. There are none if the visitor has no such one."""
        sql = "SELECT id FROM answers WHERE visitor = ? AND conversation = ? ORDER BY asked"
        with self._db.transaction(writes=False):
            return [self.answer(id) for id in self._db.column(sql, _key(visitor, conversation))]

    def answer(self, id: str) -> SavedAnswer:
        """For anybody who knows its id."""
        changed = f"SELECT 1 FROM answer_threads WHERE answer = ? AND {_THREAD_HAS_CHANGED}"
        sql = "SELECT asked, question, turn, bodies, answer FROM answers WHERE id = ?"
        with self._db.transaction(writes=False):
            if not (rows := self._db.rows(sql, [well_formed(id)])):
                raise StoreError("no saved answer has this id; it may have been deleted")
            [(asked, question, turn, bodies, kept)] = rows
            answer = _decoded(kept, question)
            if self._db.value(changed, [id]):  # A sync is under way, or did not get to its end.
                answer = redacted(answer, Standing(self._db, bodies.split()))
        subject = (self._turn(turn) or {}).get("question")
        return SavedAnswer(
            id=id,
            date=_to_the_second(asked),
            answer=answer.model_copy(update={"saved_as": id}),
            follows=None if subject == question else subject,
        )

    def delete(self, visitor: str, conversation: str) -> None:
        """Its answers' links stop working."""
        self._db.require_writable()
        sql = "DELETE FROM answers WHERE visitor = ? AND conversation = ?"
        self._db.rows(sql, _key(visitor, conversation))

    def last_turn(self, visitor: str, conversation: str) -> tuple[str, Any] | None:
        """When its last question was asked, and what a follow-up to that needs."""
        rows = self._db.rows(
            "SELECT asked, turn FROM answers WHERE visitor = ? AND conversation = ?"
            " ORDER BY asked DESC LIMIT 1",
            _key(visitor, conversation),
        )
        return next(((asked, self._turn(turn)) for asked, turn in rows), None)

    def keep(
        self, asking: Asking, answer: Answer, turn: Mapping[str, Any] | None, id: str | None = None
    ) -> str:
        """Saves an answer and gives its id. With an `id`, it replaces that one, if it exists."""
        self._db.require_writable()
        answer = slimmed(answer)
        with self._db.transaction():
            if id is None:
                id = secrets.token_urlsafe(16)
                self._db.rows(
                    "INSERT INTO answers VALUES (?, ?, ?, ?, ?, '', '', '')",
                    [id, *_key(asking.visitor, asking.conversation), asking.asked, answer.question],
                )
            sql = "UPDATE answers SET turn = ? WHERE id = ? RETURNING bodies"
            for bodies in self._db.column(sql, [json.dumps(turn), id]):
                # A thread may have left the store while the answer was being made.
                self._write(id, answer, bodies)
        return id

    def redact(self) -> None:
        """Rewrites each answer that draws on a thread which has changed or gone."""
        changed = f"SELECT DISTINCT answer FROM answer_threads WHERE {_THREAD_HAS_CHANGED}"
        sql = "SELECT question, bodies, answer FROM answers WHERE id = ?"
        for id in self._db.column(changed):
            with self._db.transaction():
                for question, bodies, kept in self._db.rows(sql, [id]):
                    self._write(id, _decoded(kept, question), bodies)

    def forget_note(self, correction: str) -> None:
        """Takes an undone correction's note out of the answers that showed it."""
        sql = "SELECT id, question, bodies, answer FROM answers WHERE instr(answer, ?)"
        with self._db.transaction():
            for id, question, bodies, kept in self._db.rows(sql, [json.dumps(correction)]):
                self._write(id, without_note(_decoded(kept, question), correction), bodies)

    def _write(self, id: str, answer: Answer, bodies: str) -> None:
        standing = Standing(self._db, bodies.split())
        if (left := redacted(answer, standing)) is not answer:
            Chores(self._db).note("scrub")
            # A follow-up's subject is a question that was typed, or else one made of a title.
            self._db.rows(
                "UPDATE answers SET turn = 'null' WHERE id = ? AND NOT EXISTS"
                " (SELECT 1 FROM answers AS own WHERE own.visitor = answers.visitor"
                " AND own.question = answers.turn ->> 'question')",
                [id],
            )
        self._db.rows(
            "UPDATE answers SET bodies = ?, answer = ? WHERE id = ?",
            [" ".join(sorted(standing.bodies)), fields_json(left), id],
        )
        self._db.rows("DELETE FROM answer_threads WHERE answer = ?", [id])
        for thread, edition in standing.editions.items():
            self._db.rows("INSERT INTO answer_threads VALUES (?, ?, ?)", [id, thread, edition])

    def _turn(self, kept: str) -> Any:
        with self._db.decoding("a saved conversation"):
            return json.loads(kept)


def _decoded(kept: str, question: str) -> Answer:
    """If a release no longer reads some part of a saved answer, the rest of it still opens."""
    try:
        return Answer.model_validate_json(kept)
    except ValidationError as error:
        unread = {fault["loc"][0] if fault["loc"] else "" for fault in error.errors()}
    least: dict[str, Any] = {
        "question": question,
        "status": "answered",
        "searched": Coverage(threads=0, newest=None, sources=()),
    }
    # The quotes of an answer cannot be shown without its threads.
    fields = {} if unread & {"", "threads"} else json.loads(kept)
    readable = {name: value for name, value in fields.items() if name not in unread}
    answer = Answer(**least | readable)
    return answer.model_copy(update={"warnings": (_UNREADABLE, *answer.warnings)})


def _key(visitor: str, conversation: str) -> list[str]:
    return [_hidden(visitor), well_formed(conversation)]


def _hidden(visitor: str) -> str:
    return digest(well_formed(visitor))


def _to_the_second(asked: str) -> str:
    return asked[:19] + "Z"
