"""The bridge between boards on serial lines and the platform."""
