"""The SSH gateway: the terminal client, run here for people who have only `ssh`.

`gateway` lets connections in, `identity` says who they are, `visit` runs the client on a `console`,
and `workshop` bounds the work that visitors start. To the server it is one more proxy.
"""
