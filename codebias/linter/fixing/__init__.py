"""Take attributes out of a model's inputs. See docs/fix.md.

`replies.fix_reply` mends a model's reply and `applying.fix` a user's files. Both list the changes that
might help (`changes`), and `search` for a few after which the interpreter finds no fault (`verifying`).
"""
