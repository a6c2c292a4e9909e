"""One picklable job: read a file, work on it, write the results."""
