"""The studio and the replay: a run as a picture, in the browser."""
