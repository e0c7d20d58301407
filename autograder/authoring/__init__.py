"""Makes a course folder, and writes, proves and hands out its assignments."""
