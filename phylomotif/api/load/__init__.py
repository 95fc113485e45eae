"""The loads, each of which reads files, checks them against the study and stores them."""
