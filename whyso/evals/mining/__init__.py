"""The evaluations of the miner: alone, beside others, and on labels that people made."""
