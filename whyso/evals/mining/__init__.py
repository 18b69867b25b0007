"""The miner: training it, and scoring it beside others and on labels that people made."""
