"""What runs beside the user's code, in a child process or in ours. It needs numpy alone."""
