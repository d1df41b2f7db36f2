"""Made-up dirty records. A module named after a feed has `records(rng)`, its raw messages without end."""
