"""Tasks of users' own: a domain, or mitigations, from one file."""
