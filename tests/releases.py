"""The newest release in the tables, so that no test has to name it."""

from dynlint.core.targets import RELEASES, release_name

NEWEST = release_name(RELEASES[-1])
