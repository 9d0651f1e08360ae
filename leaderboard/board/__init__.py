"""The leaderboard: taking entries, ranking them, and publishing the site."""
