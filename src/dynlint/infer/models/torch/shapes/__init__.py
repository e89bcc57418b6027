"""The shapes of torch's results, and the sizes that its operators force to one value."""
