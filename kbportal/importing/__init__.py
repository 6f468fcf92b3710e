"""Articles in files: reading Markdown, JSON Lines and CSV (`sources`), and writing them again (`writing`)."""
