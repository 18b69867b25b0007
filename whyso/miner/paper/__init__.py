"""DRMiner as published: a cloze DSEA, a causal DSPA, and its rules of construction."""
