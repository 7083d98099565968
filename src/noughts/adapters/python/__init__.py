"""What runs beside a user's Python code, in its worker. It needs numpy alone."""
