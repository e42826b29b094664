"""What the lab does by itself: schedules, and after each night its trends and bisections."""
