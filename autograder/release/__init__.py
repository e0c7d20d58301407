"""Makes a course folder, and generates, proves and packs an assignment."""
