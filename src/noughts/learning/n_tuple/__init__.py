"""The compiled parts of the n-tuple learner: its values, its play and its learning."""
