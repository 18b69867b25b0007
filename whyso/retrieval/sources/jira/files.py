"""Jira's three exports: JSON from its REST API, XML and CSV."""

from collections.abc import Iterator
from typing import Any

from whyso.records import Notice, Thread
from whyso.retrieval.sources.forms import File, FileReader
from whyso.retrieval.sources.jira.csv_export import is_csv_export, read_csv_export
from whyso.retrieval.sources.jira.issues import read_jira_issue
from whyso.retrieval.sources.jira.xml_export import is_xml_export, read_xml_export


class JiraReader(FileReader):
    forms = "Jira's JSON or XML, its CSV with an 'Issue key' column"

    def takes_file(self, file: File) -> bool:
        return not file.is_json and (is_xml_export(file) or is_csv_export(file))

    def read_file(self, file: File) -> Iterator[Thread | Notice]:
        read = read_xml_export if is_xml_export(file) else read_csv_export
        return read(file, self.omissions)

    def takes_item(self, item: dict[str, Any]) -> bool:
        return "fields" in item and ("key" in item or "id" in item)

    def read_item(self, item: dict[str, Any], where: str) -> Iterator[Thread]:
        yield read_jira_issue(item, self.omissions)
