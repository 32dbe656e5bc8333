"""Files: images, tables and descriptors."""
