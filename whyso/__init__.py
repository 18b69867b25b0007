"""whyso answers "why was X designed this way?" with quotes from a project's tracker."""
