"""Our games as environments for other people's trainers. They need the extra `noughts[envs]`."""
