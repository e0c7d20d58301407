"""What a notebook calls: checks, panels, earlier work, progress, and handing in."""
