"""From a table as the user has it to the numbers that a learner needs."""
