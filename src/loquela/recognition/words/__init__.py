"""What was said, by Whisper."""
