"""Agents that are code: functions, programs and networks."""
