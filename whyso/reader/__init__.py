"""A question and Threads in, marked sentences out."""
