"""What runs in the student's process. It never imports an answer or an expected value."""
