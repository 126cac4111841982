"""The laboratory's static TUF repository of banks, which any web server, object store or USB stick can carry."""
