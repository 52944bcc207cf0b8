"""What a course adds to a contest: the class list, teams, and grades in the class list's own layout."""
