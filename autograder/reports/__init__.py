"""What is written from the standings: feedback, the class report, exports and history."""
