"""Mail among the files of an import. A thread may span files, so threads are made last."""

import re
from collections.abc import Iterator

from whyso.records import Notice, Thread
from whyso.retrieval.sources.decoding import Encoding
from whyso.retrieval.sources.forms import File, FileReader
from whyso.retrieval.sources.mail.messages import Mail, is_mail, read_mails
from whyso.retrieval.sources.mail.threads import mail_threads
from whyso.retrieval.sources.omissions import Omissions

# Mail servers keep their own indexes in a Maildir. These hold no mail, and deserve no warning.
_MAILDIR_EXTRA = re.compile(r"[/\\](?:dovecot[.-][\w.-]+|courierimap\w+|maildir(?:folder|size))$")


class MailReader(FileReader):
    forms = "mail as mbox, Maildir or .eml"
    decodes_for_itself = True

    def __init__(self, omissions: Omissions) -> None:
        super().__init__(omissions)
        self._mails: list[Mail] = []

    def takes_file(self, file: File) -> bool:
        return is_mail(file.opening_bytes) or bool(_MAILDIR_EXTRA.search(file.name))

    def read_file(self, file: File) -> Iterator[Notice]:
        if _MAILDIR_EXTRA.search(file.name) and not is_mail(file.opening_bytes):
            return
        doubted: list[Mail] = []
        for mail in read_mails(file.name, file.read_bytes()):
            if isinstance(mail, Notice):
                yield mail
            else:
                self._mails.append(mail)
                doubted += [mail] if mail.guessed_encoding else []
        if doubted:
            others = f" (and {len(doubted) - 1:,} more)" * (len(doubted) > 1)
            guess = Encoding(doubted[0].guessed_encoding, is_sure=False)
            yield guess.doubt(f"{file.name}, message <{doubted[0].id}>{others},")

    def finish(self) -> Iterator[Thread | Notice]:
        return mail_threads(self._mails)
