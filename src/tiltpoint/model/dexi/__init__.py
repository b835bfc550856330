"""DEXi's own files: models (``.dxi``) and data."""
