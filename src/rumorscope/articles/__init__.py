"""How well an article is reported, which is not whether it is true."""
