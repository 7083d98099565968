"""Whether one learner beats another: finding their runs, the statistics, and the words."""
