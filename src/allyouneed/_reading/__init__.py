"""Files as they are downloaded or saved. `files` and `tables` are the door."""
