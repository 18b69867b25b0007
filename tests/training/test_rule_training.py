import pytest
from projects import CHATTER, NO_DEPENDENCIES

from whyso.agents.rules.card import CARD, Card, read_card
from whyso.agents.rules.sieve import log_odds
from whyso.agents.rules.spotter import Spotter
from whyso.errors import SourceError
from whyso.evals.labelled import DataFolder
from whyso.progress import Reporter
from whyso.settings import Settings
from whyso.training.rules import (
    Example,
    fit_sieve,
    labelled_pairs,
    labelled_sentences,
    train_rules,
    tune_network,
)


def test_what_is_trained_can_be_converted_and_has_learnt(tmp_path):
    examples = [*(Example(text, 1) for text in NO_DEPENDENCIES), *[Example(CHATTER, 0)] * 3]
    sieve = fit_sieve(examples * 5, [CHATTER])
    assert log_odds(sieve, NO_DEPENDENCIES[0]) > 0 > log_odds(sieve, CHATTER)
    tune_network(examples, tmp_path, Reporter())
    (tmp_path / CARD).write_text(Card(sieve={}, mesh=0, same=read_card().same).model_dump_json())
    rule, chatter = Spotter(tmp_path, Reporter(), tmp_path).chances([NO_DEPENDENCIES[0], CHATTER])
    assert rule > 0.5 > chatter


def test_the_labels_are_of_the_training_corpora_alone(tmp_path):
    assert {label.corpus for label in (*labelled_sentences(), *labelled_pairs())} == {
        *("github-secp256k1", "github-rust", "jira-zookeeper"),
        *("jira-apache-recent", "mail-python-dev"),
    }
    with pytest.raises(SourceError, match="none of the corpora"):
        train_rules(DataFolder(None), tmp_path, Settings(), Reporter())
