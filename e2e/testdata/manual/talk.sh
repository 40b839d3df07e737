owner
agents builder reviewer verifier
