"""What the check stage needs of the database: which checks a job gets, and results that can be reused."""
