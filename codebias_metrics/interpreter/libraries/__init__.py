"""What the interpreter knows of each library. Every file here that defines a `LIBRARY` is found and used."""
