"""What is known of values, and what was seen to happen. It imports nothing else of infer/."""
