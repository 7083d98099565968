"""Values and best moves by search, on boards too large to list."""
