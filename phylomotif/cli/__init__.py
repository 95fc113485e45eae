"""The command line, which parses arguments, calls the public functions and prints the results."""
