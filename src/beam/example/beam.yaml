# Twelve scikit-learn clustering methods on twenty datasets. A run that passed the time limit left
# a gap. Run this file with: beam run beam.yaml
inputs:
  scores: clustering.csv
metrics: [ari, nmi, runtime, peak_memory]
across_datasets: rank  # so that skipping a hard dataset does not lift a tool's mean
weighting:
  values: {ari: 3, nmi: 3, runtime: 1, peak_memory: 1}
aggregation:
  method: saw
outputs:
  report: report.html
  result: result.json
