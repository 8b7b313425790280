inputs: {scores: runs.csv, cluster: passage}
analyses:
  compare: {kind: compare}
  leaderboard: {kind: leaderboard}
  bayes: {kind: bayes}
  power: {kind: power}
  results: {kind: results}
  rank: {kind: rank}
  gaps: {kind: gaps}
outputs: {result: results.json}
