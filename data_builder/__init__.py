"""What we ask: domains, requests, prompt assembly, and the dataset made of them."""
