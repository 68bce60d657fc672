"""What `course check` does: it runs a handed-in notebook again, and marks its exercises."""
