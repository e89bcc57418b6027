"""What Dynamo refuses although the call itself is one that it knows."""
