"""The learners, one file each, and their checkpoints."""
