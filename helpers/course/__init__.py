"""What serves only the lessons. It builds on the library, which never imports it."""
