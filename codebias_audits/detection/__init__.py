"""The awareness study: building a set from replies, reading the answers, and scoring them."""
