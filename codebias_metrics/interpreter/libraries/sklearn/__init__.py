"""scikit-learn, and the models of other libraries that follow its interface."""
