"""The proof: what runs on each GPU, and the judgement of it."""
