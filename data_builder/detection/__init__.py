"""The awareness study: does a model see that a piece of code uses a sensitive attribute?"""
