"""What leaves Covey as a file."""
