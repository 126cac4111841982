"""The laboratory's static TUF repository of banks, which any web server, object store or USB stick can carry.

`signing.create` makes one, and `signing.opened` verifies and locks it. `publishing.publish` then compares a bank with
the last release (`changes`) and signs it onto a channel. `layout.read_channels` and `server.make_server` need no keys.
"""
