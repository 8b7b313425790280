- id: rmse
  label: RMSE
  polarity: lower_is_better
  aliases: [root_mean_squared_error]
  description: Root mean squared error. It is in the target's unit, so across unlike datasets prefer ranks.
  range: [0, null]
  scale: ratio
  comparable: false

- id: mse
  label: MSE
  polarity: lower_is_better
  aliases: [mean_squared_error]
  description: Mean squared error. It depends on the target's unit, so across unlike datasets prefer ranks.
  range: [0, null]
  scale: ratio
  comparable: false

- id: mae
  label: MAE
  polarity: lower_is_better
  aliases: [mean_absolute_error]
  description: Mean absolute error. It is in the target's unit, so across unlike datasets prefer ranks.
  range: [0, null]
  scale: ratio
  comparable: false

- id: r2
  label: R²
  polarity: higher_is_better
  aliases: [r_squared, r2_score, rsq]
  description: Coefficient of determination.
  range: [null, 1]
  scale: interval
  baseline: 0
  comparable: true

- id: pearson
  label: Pearson correlation
  polarity: higher_is_better
  aliases: [pearson_r, pearson_correlation]
  description: Pearson's correlation of prediction and truth.
  range: [-1, 1]
  scale: interval
  baseline: 0
  comparable: true

- id: spearman
  label: Spearman correlation
  polarity: higher_is_better
  aliases: [spearman_rho, spearman_correlation]
  description: Spearman's correlation of prediction and truth.
  range: [-1, 1]
  scale: interval
  baseline: 0
  comparable: true

- id: bias
  polarity: target_value
  aliases: [mean_error]
  description: Mean signed error; 0 is unbiased.
  scale: interval
  target: 0

- id: neg_mean_squared_error
  label: negative MSE
  polarity: higher_is_better
  description: The mean squared error with its sign changed, as the scorers of scikit-learn give it.
  range: [null, 0]
  scale: interval
  comparable: false

- id: neg_root_mean_squared_error
  label: negative RMSE
  polarity: higher_is_better
  description: The root mean squared error with its sign changed, as the scorers of scikit-learn give it.
  range: [null, 0]
  scale: interval
  comparable: false

- id: neg_mean_absolute_error
  label: negative MAE
  polarity: higher_is_better
  description: The mean absolute error with its sign changed, as the scorers of scikit-learn give it.
  range: [null, 0]
  scale: interval
  comparable: false
