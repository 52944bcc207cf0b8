"""The Django app for a course: the class list, teams, submissions and grades."""
