"""Standing rules: what maintainers refuse or require in general, mostly said in passing.

`sieve.py` and `spotter.py` find the sentences that state a rule, `grouping.py` puts together those
that state the same one, and `rulebook.py` gives a store's rules.
"""
