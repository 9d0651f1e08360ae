"""The abstract values, and what each depends on."""
