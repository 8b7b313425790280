- id: ndcg
  label: nDCG
  polarity: higher_is_better
  description: Discounted cumulative gain, as a share of that of the ideal order.
  range: [0, 1]
  scale: ratio
  comparable: true

- id: mrr
  label: MRR
  polarity: higher_is_better
  aliases: [recip_rank, mean_reciprocal_rank]
  description: Mean reciprocal of the position of the first relevant document.
  range: [0, 1]
  scale: ratio
  comparable: true

- id: map
  label: MAP
  polarity: higher_is_better
  aliases: [mean_average_precision]
  description: Mean over the queries of the average precision.
  range: [0, 1]
  scale: ratio
  comparable: true

- id: main_score
  label: main score
  polarity: higher_is_better
  description: The score that MTEB reports for a task, such as nDCG@10, accuracy or a correlation.
  range: [-1, 1]
  scale: interval
  comparable: true
