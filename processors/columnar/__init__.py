"""A shortcut in front of `rowwise`: whole columns of bytes, with objects only for the odd cells.

`reading` cuts messages into cells, a `ColumnFeed` checks them with the tools in `text`, and `validation`
joins what it gives into records.
"""
