"""`whyso review`, whose comment is posted where all the project's readers see it."""

from helpers import saved
from projects import project_with, refusing_dependencies, thread

from whyso.ui.render.markdown.review import review_comment

TITLE = "Add a new runtime dependency on a logging library"


def test_it_quotes_no_other_project(tmp_path):
    whyso = project_with(tmp_path, [thread(n, TITLE, project="OPEN") for n in (5, 6)])
    whyso.add(saved(tmp_path / "secret.json", [*refusing_dependencies(), thread(4, TITLE)]))
    review = whyso.review("OPEN-6")
    assert ([each.key for each in review.earlier], review.rules) == (["OPEN-5"], ())
    assert "secret" not in review_comment(review)
