"""The data for other programs and for sharing: tables and BIDS."""
