"""The public functions, which are used as `noughts.verify` and so on."""
