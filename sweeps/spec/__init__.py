"""What a sweep file, a format, a clubs file or a search may say."""
