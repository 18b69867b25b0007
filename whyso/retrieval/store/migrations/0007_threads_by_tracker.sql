-- A question tells a repository's commits and comments from the discussions by their tracker.

CREATE INDEX threads_by_tracker ON threads (tracker);
