"""Where images come from: folders, downloads, and the offline demo set."""
