"""The SSH gateway: the terminal client, run here for people who have only `ssh`.

`gateway` accepts connections, `identity` and `guests` say whose they are, `session` runs the client
on a `console`, and `workers` bounds the work that users start. To the server it is one more proxy.
"""
