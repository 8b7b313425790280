- id: mape
  label: MAPE
  polarity: lower_is_better
  aliases: [mean_absolute_percentage_error]
  description: Mean absolute percentage error.
  range: [0, null]
  scale: ratio
  citation: Hyndman and Koehler (2006)
  comparable: true

- id: smape
  label: sMAPE
  polarity: lower_is_better
  aliases: [symmetric_mape]
  description: Symmetric mean absolute percentage error.
  range: [0, 200]
  scale: ratio
  citation: Hyndman and Koehler (2006)
  comparable: true

- id: mase
  label: MASE
  polarity: lower_is_better
  aliases: [mean_absolute_scaled_error]
  description: Mean absolute error over that of the naive forecast in sample.
  range: [0, null]
  scale: ratio
  baseline: 1
  citation: Hyndman and Koehler (2006)
  comparable: true

- id: crps
  label: CRPS
  polarity: lower_is_better
  aliases: [continuous_ranked_probability_score]
  description: Continuous ranked probability score. It is in the target's unit, so across unlike datasets prefer ranks.
  range: [0, null]
  scale: ratio
  comparable: false

- id: wql
  label: weighted quantile loss
  polarity: lower_is_better
  aliases: [weighted_quantile_loss, mean_weighted_sum_quantile_loss]
  description: Quantile loss, averaged over the quantiles and divided by the sum of the absolute targets.
  range: [0, null]
  scale: ratio

- id: msis
  label: MSIS
  polarity: lower_is_better
  aliases: [mean_scaled_interval_score]
  description: Interval score over the mean absolute error of the naive forecast in sample.
  range: [0, null]
  scale: ratio
