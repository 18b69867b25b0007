from collections import Counter

from labelled_threads import label_of, plain_thread

from whyso.evals.figures import figures
from whyso.evals.labelled import Case, ThreadLabel
from whyso.evals.mining.scores import MINER_FIGURES, score_thread
from whyso.records import Argument, Solution


def test_splitting_a_solution_does_not_pay():
    thread = plain_thread("Use a cap. Make it small. It saves memory. Hello there.")
    a, b, c, d = thread.sentences()
    labelled = {
        "sentences": [0, 1],
        "outcome": "adopted",
        "arguments": [{"stance": "pro", "sentences": [2]}],
    }
    case = Case(thread, ThreadLabel(**label_of(thread, [labelled])))
    mined = [
        Solution(
            id="1",
            quotes=[a],
            outcome="rejected",
            arguments=[Argument(stance="pro", quotes=[c, d])],
        ),
        Solution(id="2", quotes=[b], outcome="open"),
    ]
    found = {
        name: f.value for name, f in figures([score_thread(case, mined, [])], MINER_FIGURES).items()
    }
    assert (found["design_f1"], found["rationale_f1"], found["solution_f1"]) == (0.857, 0.667, 0.5)
    assert (found["argument_f1"], found["stance_right"], found["outcome_right"]) == (0.667, 1, 0)


def test_intervals_hold_the_figure():
    items = [Counter(hit=n % 2, all=1) for n in range(100)]
    value, low, high = figures(items, {"share": ("hit", "all")})["share"]
    assert 0.35 < low < value == 0.5 < high < 0.65
