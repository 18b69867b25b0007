"""The words that a table shows for the names of figures and systems. JSON keeps the names."""

_HEADINGS = {
    # The miner
    "design_f1": "Design sentences, F1",
    "rationale_f1": "Options, F1",
    "solution_f1": "Sentences of an option, F1",
    "argument_f1": "Arguments, F1",
    "problem_f1": "Problem sentences, F1",
    "stance_stated": "Stance is stated",
    "stance_right": "Stated stance is right",
    "outcome_stated": "Outcome is stated",
    "outcome_right": "Stated outcome is right",
    "outcome_reversed": "Stated outcome is the opposite",
    "sentences_a_second": "Sentences a second",
    "threads_scored": "Threads scored",
    "threads_failed": "Threads that failed, and are not scored",
    "tokens_sent": "Tokens sent for the scored threads",
    "checked": "Checked by the chat model",
    "argumentative_f1": "Claims and arguments, F1",
    "argument_precision": "Arguments, precision",
    "argument_recall": "Arguments, recall",
    "con_right": 'Stated "against" is right',
    "all argue for": 'Every quote argues "for"',
    "forest": "Random forest",
    "miner": "The miner",
    "word_count": "Length in words",
    # Answers
    "lead": "First quote is from a right thread",
    "reason@1": "First quote is a labelled reason",
    "reason@5": "Reason is among five quotes",
    "answered": "Answered, with an answer on record",
    "declined": "Declined, with no answer on record",
    "wrongly_declined": "Declined, with an answer on record",
    "thread@1": "Right thread is first",
    "thread@3": "Right thread is in the first three",
    "sure": "Answers that are sure (both sets)",
    "sure_right": "Sure answers that lead with a labelled reason",
    "sure_judged_right": "Sure answers judged right",
    "choice_stated": "Option asked about is stated",
    "choice_right": "Stated option is right",
    "against_stated": "What weighed against it is stated",
    "against_right": "Quotes against it that are right",
    "either_declined": "Declined, with no answer on record (both sets)",
    "written": "Answers that have a written one",
    "written_agrees": "Written answers that agree with the label",
    "median_tokens_sent": "Median tokens sent for a question",
    "keyword": "Keyword search",
    "hybrid": "Hybrid search",
    # Written rationale
    "precision": "Precision",
    "recall": "Recall",
    "f1": "F1",
    "insightful": "Insightful",
    "helpful": "Helpful",
    "uncertain": "Uncertain",
    "misleading": "Misleading",
    "points": "Points written",
    "failed": "Items that failed",
    "zero-shot": "One prompt",
    "cot": "Chain of thought",
    "agents": "Agents",
    "retrieval": "Model with plain search",
    "quick": "whyso's quotes alone",
    "mined": "Model with whyso's quotes",
    # Judges
    "local": "The local judge",
    "spearman": "Correlation with people's recall",
    "spearman_within_a_problem": "The same, within one problem",
    "spearman_misleading": "Correlation with people's Misleading counts",
    "judge_recall": "Mean recall, by the judge",
    "people_recall": "Mean recall, by people",
}


def heading(name: str) -> str:
    """A figure from a named set of cases shows the set in brackets. Unknown names stay as given."""
    case_set, _, figure = name.partition("_")
    if name not in _HEADINGS and figure in _HEADINGS:
        return f"{_HEADINGS[figure]} ({case_set})"
    return _HEADINGS.get(name, name)
