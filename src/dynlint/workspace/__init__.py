"""Files in, results out: scheduling, workers and the cache."""
