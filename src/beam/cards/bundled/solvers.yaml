- id: solved
  label: share solved
  polarity: higher_is_better
  description: Whether an instance was solved, or the share of the instances that were.
  range: [0, 1]
  scale: ratio
  comparable: true

- id: par10
  label: PAR10
  polarity: lower_is_better
  description: Running time, with ten times the time limit for a run that did not finish.
  range: [0, null]
  scale: ratio
  across_datasets: arithmetic_mean
  comparable: true

- id: par2
  label: PAR2
  polarity: lower_is_better
  description: Running time, with twice the time limit for a run that did not finish.
  range: [0, null]
  scale: ratio
  across_datasets: arithmetic_mean
  comparable: true
