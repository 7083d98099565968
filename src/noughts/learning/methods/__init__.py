"""One learning algorithm per file. Each names its `LEARNER` class and its `PRESETS`."""
