"""Sets a real run's graph breaks against the static findings."""
