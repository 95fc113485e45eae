"""The public functions behind the commands, which read a study, analyse it and store results."""
