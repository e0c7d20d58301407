"""What a lesson calls besides checks and panels: earlier work, progress, and handing in."""
