"""The server's machinery: the store of workspaces, jobs, the cookie and the routes."""
