import pytest

from whyso.agents.opposites import turns_round


@pytest.mark.parametrize(
    ("said", "claim", "turned"),
    [
        ("The lock is not needed.", "The lock is needed.", True),
        ("The lock is needed.", "The lock isn’t needed.", True),
        ("No lock is needed.", "A lock is needed.", True),
        ("A map uses more memory.", "A map uses less memory.", True),
        ("It increases latency.", "It reduces latency.", True),
        ("Polling is slower.", "Polling is faster.", True),
        ("Sharing it is unsafe.", "Sharing it is safe.", True),
        ("We flush before closing.", "We flush after closing.", True),
        ("The lock isn't needed.", "The lock is not needed.", False),
        ("Sharing it is unsafe.", "Sharing it is not safe.", False),
        ("It gives lower latency.", "It reduces latency.", False),
        ("A map needs more memory, an array needs less memory.", "It needs less memory.", False),
        ("Sockets need a proxy rule.", "Polling does not need one.", False),
    ],
)
def test_a_claim_that_says_the_opposite_is_found(said, claim, turned):
    assert turns_round([said], claim) is turned
