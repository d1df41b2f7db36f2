"""The fastest way through validation: whole columns of bytes, with objects only for the odd cells."""
