"""Files and trackers, read into Threads."""
