"""Requests to compile or export, the settings that they run under, and their traces."""
