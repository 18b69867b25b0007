"""Mail among the files of an import. A thread may span files, so threads are made last."""

from collections.abc import Iterator

from whyso.records import Notice, Thread
from whyso.retrieval.sources.forms import File, FileReader
from whyso.retrieval.sources.mail.messages import Mail, is_mail, read_mails
from whyso.retrieval.sources.mail.threads import mail_threads
from whyso.retrieval.sources.omissions import Omissions


class MailReader(FileReader):
    forms = "mail"

    def __init__(self, omissions: Omissions) -> None:
        super().__init__(omissions)
        self._mails: list[Mail] = []

    def takes_file(self, file: File) -> bool:
        return is_mail(file.content)

    def read_file(self, file: File) -> Iterator[Notice]:
        for mail in read_mails(file.name, file.content):
            if isinstance(mail, Notice):
                yield mail
            else:
                self._mails.append(mail)

    def finish(self) -> Iterator[Thread]:
        return mail_threads(self._mails)
