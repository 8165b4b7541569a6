"""The art of the games that `emberframe new` writes, a module or a package for each."""
