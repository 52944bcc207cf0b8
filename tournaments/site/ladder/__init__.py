"""The site-wide ratings, and the matches that are played for their sake."""
