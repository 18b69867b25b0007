"""The decision of a decision record, which says outright what other threads leave to be read."""

from whyso.records import Alternative, MainDecision, Solution, Stance, Thread

MOST_ALTERNATIVES = 4
MOST_PROBLEM_SENTENCES = 2
MOST_REASONS = 3


def as_written(thread: Thread) -> Thread:
    """A commit, a comment in code or a section is short, and is shown whole instead of mined."""
    return thread.model_copy(update={"decision": MainDecision(problem=tuple(thread.sentences()))})


def stated_decision(thread: Thread) -> MainDecision | None:
    """None unless the thread is a record whose headings show its option and how that ended."""
    if thread.kind != "record":
        return None
    outcome = {"done": "adopted", "dropped": "rejected"}.get(thread.ending)
    chosen = next((s for s in thread.solutions if s.outcome == outcome and s.outcome_quotes), None)
    if chosen is None:
        return None
    rivals = [s for s in thread.solutions if s != chosen and s.outcome != "adopted"]
    return decision_for(thread, chosen, rivals)


def decision_for(thread: Thread, solution: Solution, rivals: list[Solution]) -> MainDecision:
    """One of the thread's Solutions as a decision, just as the miner has it."""
    sides: tuple[Stance, Stance] = (
        ("con", "pro") if solution.outcome == "rejected" else ("pro", "con")
    )
    reasons, against = ([q for q in solution.argued(s) if q != solution.quotes[0]] for s in sides)
    return MainDecision(
        problem=thread.problem[:MOST_PROBLEM_SENTENCES],
        choice=solution.quotes[0],
        reasons=tuple(reasons[:MOST_REASONS]),
        against=tuple(against[:1]),
        outcome=solution.outcome,
        solution=solution.id,
        alternatives=tuple(map(_alternative, rivals[:MOST_ALTERNATIVES])),
    )


def _alternative(solution: Solution) -> Alternative:
    objections = (argument for argument in solution.arguments if argument.stance == "con")
    return Alternative(
        solution=solution.id,
        quote=solution.quotes[0],
        outcome=solution.outcome,
        argument=next(objections, None),
    )
