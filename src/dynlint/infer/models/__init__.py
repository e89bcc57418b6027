"""What libraries do, where their source is native, too dynamic or absent."""
