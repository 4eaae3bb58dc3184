"""One module for each subject, with its `pages` and its `api`. Pages only read; their forms call the API."""
