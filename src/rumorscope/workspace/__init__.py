"""What an output folder remembers between runs: posts, claims, the networks' outputs and people's labels."""
