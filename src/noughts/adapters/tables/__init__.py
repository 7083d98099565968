"""Agents that are data: files, and tables in memory."""
