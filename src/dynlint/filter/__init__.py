"""Selection, suppression comments and the baseline."""
