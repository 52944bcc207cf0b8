"""What a course adds to the contest: the class list, teams, and marks in the form that it came in."""
