"""What each command does: read, analyse, write."""
