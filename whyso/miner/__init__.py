"""A Thread in, Solutions out: DSEA, DSPA, construction, training and the shipped weights."""
